"""Mail: `eml` files, and Outlook's `msg` and `winmail.dat`."""
