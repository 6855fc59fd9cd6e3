"""For `doctor`: prints the back end and the device that an engine in this environment would take."""

import json
import sys

from mineru_spark.engine.backends import choose

name, device = choose(sys.argv[1], sys.argv[2])
print(f"\n{json.dumps([name, str(device)])}")
