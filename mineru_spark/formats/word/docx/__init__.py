"""Word's files since 2007: docx and docm."""
