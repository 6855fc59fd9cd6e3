"""The columns that travel between steps, beside the caller's. None of them reaches a table."""

# A file after splitting: its Split, and that taken apart into its Source and its list of Window.
SPLIT = "_split"
SOURCE = "_source"
WINDOWS = "_windows"
WINDOW = "_window"
# A window's pages or a document's, one of them with its position, and the indexes that the run asks for.
PAGES = "_pages"
PAGE = "_page"
POSITION = "_at"
WANTED_PAGES = "_wanted"
# The text layer of a window's pages as they were read together, and of one page.
TEXT_LAYERS = "_layers"
TEXT_LAYER = "_text_layer"
# The hash by which stored pages join their file.
STORED_SHA256 = "_sha256"
# What all the pages of a document share, and the Document made of them.
SHARED = "_first"
DOCUMENT = "_document"
# While rows are replaced: the file that holds a document, the file for a new one, and a row that is to go.
HOME_FILE = "_file"
NEW_FILE = "_new"
GONE = "_gone"
