"""The columns that travel between steps, beside the caller's. None of them reaches a table."""

# A caller's column may have any name but one that begins with this.
PREFIX = "_mineru_"

# The rows of the lazy steps show these two, so their names are released: a file's Source, and a page's text layer.
PAGE_ROW_SOURCE = "_source"
TEXT_LAYER = "_text_layer"

# A file after splitting: its SplitDocument, and that taken apart into its Source and its list of Window.
SPLIT = f"{PREFIX}split"
SOURCE = f"{PREFIX}source"
WINDOWS = f"{PREFIX}windows"
WINDOW = f"{PREFIX}window"
# Of a file inside another: the id of the input's row.
ROOT_ID = f"{PREFIX}root"
# Whether a file is too large to read, and whether the output has no row of it yet.
OVERSIZE = f"{PREFIX}oversize"
IS_NEW = f"{PREFIX}is_new"
# The number of the round that a row of the input belongs to.
ROUND = f"{PREFIX}round"
# A window's pages or a document's, one of them with its position, and the indexes that the run asks for.
PAGES = f"{PREFIX}pages"
PAGE = f"{PREFIX}page"
POSITION = f"{PREFIX}at"
WANTED_PAGES = f"{PREFIX}wanted"
# The text layer of a window's pages as they were read together.
TEXT_LAYERS = f"{PREFIX}layers"
# The hash by which stored pages join their file.
STORED_SHA256 = f"{PREFIX}sha256"
# What all the pages of a document share, and the Document made of them.
SHARED = f"{PREFIX}first"
DOCUMENT = f"{PREFIX}document"
# The blocks that the output has of a document, from before its file changed.
EARLIER_BLOCKS = f"{PREFIX}earlier"
# The window of a file whose reading depends on its name.
OWN_WINDOW = f"{PREFIX}own_window"
# What `documents` holds of the last file that did not fail.
LAST_GOOD = f"{PREFIX}last_good"
# While rows are replaced: the file that holds a document, the file for a new one, and a row that is to go.
HOME_FILE = f"{PREFIX}file"
NEW_FILE = f"{PREFIX}new"
GONE = f"{PREFIX}gone"
