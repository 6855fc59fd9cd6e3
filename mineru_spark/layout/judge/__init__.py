"""The judge: small learned models that give the chance that a reading is right, and the measurements that they use."""
