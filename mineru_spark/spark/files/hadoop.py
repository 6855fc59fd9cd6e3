"""The session's own Hadoop file systems. This is the one use of Spark's JVM handle."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any, cast

from py4j.protocol import Py4JJavaError
from pyspark import SparkContext
from pyspark.sql import SparkSession

from mineru_spark.core.errors import MineruSparkError, UsageError
from mineru_spark.spark.files.base import Files, Listed
from mineru_spark.spark.files.paths import renames_atomically, scheme_of
from mineru_spark.spark.files.stores import S3_SCHEMES

# About a megabyte of text.
_FILES_PER_CALL = 10_000
# Java that takes the next files of a listing. From Python, each file would cost eight calls.
_NEXT_FILES = """
StringBuilder text = new StringBuilder();
try {
    for (int count = 0; count < most && listing.hasNext(); count++) {
        org.apache.hadoop.fs.FileStatus file = (org.apache.hadoop.fs.FileStatus) listing.next();
        text.append(file.getLen()).append(' ').append(file.getModificationTime()).append(' ');
        text.append(file.getPath().toString()).append('\\0');
    }
} catch (java.io.IOException error) {
    throw new java.io.UncheckedIOException(error);
}
return text.toString();
"""


class HadoopFiles(Files):
    """The file system of a path, reached through the session's JVM."""

    def __init__(self, spark: SparkSession, root: str) -> None:
        self._jvm = cast(Any, spark._jvm)
        self._conf = cast(Any, spark._jsparkSession).sessionState().newHadoopConf()
        self._hadoop = self._jvm.org.apache.hadoop.fs
        self._path = self._hadoop.Path
        try:
            self._system = self._path(root).getFileSystem(self._conf)
        except Py4JJavaError as error:
            if not re.search("ClassNotFound|UnsupportedFileSystem", fault := error.java_exception.toString()):
                raise
            remedy = "get_spark(s3=True)" if scheme_of(root) in S3_SCHEMES else "its connector in spark.jars.packages"
            raise UsageError(
                f"This session cannot open {scheme_of(root)}: paths. Start it with {remedy}. {fault}"
            ) from None
        self.qualified: str = self._system.makeQualified(self._path(root)).toString()

    def setting(self, name: str) -> str | None:
        return self._conf.getTrimmed(name)

    def exists(self, path: str) -> bool:
        return self._system.exists(self._path(path))

    def walk(self, path: str) -> Iterator[Listed]:
        """List the files as the store names them, so that the JVM holds only one call's worth."""
        if not self.exists(path):
            return
        listing = self._system.listFiles(self._path(path), True)
        arguments = SparkContext._gateway.new_array(self._jvm.java.lang.Object, 2)  # type: ignore[union-attr]
        arguments[0], arguments[1] = listing, _FILES_PER_CALL
        while text := self._next_files.evaluate(arguments):
            for size, millis, name in (each.split(" ", 2) for each in text.split("\0")[:-1]):
                yield name, int(size), int(millis) / 1000

    @cached_property
    def _next_files(self) -> Any:
        """_NEXT_FILES, compiled by Janino, with which Spark compiles its own queries."""
        java, new_array = self._jvm.java.lang, cast(Any, SparkContext._gateway).new_array
        names, types = new_array(java.String, 2), new_array(java.Class, 2)
        names[0], names[1] = "listing", "most"
        types[0], types[1] = self._hadoop.RemoteIterator._java_lang_class, java.Integer.TYPE
        script = self._jvm.org.codehaus.janino.ScriptEvaluator()
        script.setParameters(names, types)
        script.setReturnType(java.String._java_lang_class)
        script.cook(_NEXT_FILES)
        return script

    def read(self, path: str) -> bytes:
        stream = self._system.open(self._path(path))
        try:
            return bytes(self._jvm.org.apache.commons.io.IOUtils.toByteArray(stream))
        finally:
            stream.close()

    def write(self, path: str, data: bytes) -> None:
        stream = self._system.create(self._path(path), True)
        try:
            stream.write(bytearray(data))
        finally:
            stream.close()

    def move(self, source: str, target: str) -> None:
        old, new = self._path(source), self._path(target)
        self._system.mkdirs(new.getParent())
        if self.exists(target):
            if renames_atomically(target):
                return self._rename_over(old, new)
            # The target is a copy of the source: a rename was cut short, or another run has just carried it out.
            return self.delete(source)
        if not self._system.rename(old, new):
            raise MineruSparkError(f"Cannot rename {source} to {target}.")

    def _rename_over(self, old: Any, new: Any) -> None:
        """Rename onto an existing file in one step, which only Hadoop's FileContext can do."""
        flag = self._hadoop.Options.Rename
        flags = SparkContext._gateway.new_array(flag, 1)  # type: ignore[union-attr]
        flags[0] = flag.OVERWRITE
        self._hadoop.FileContext.getFileContext(self._system.getUri(), self._conf).rename(old, new, flags)

    def delete(self, path: str) -> None:
        self._system.delete(self._path(path), True)
