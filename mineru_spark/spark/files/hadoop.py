"""The session's own Hadoop file systems. This is the one use of Spark's JVM handle."""

import json
import re
from collections.abc import Iterator
from typing import Any, cast

from py4j.protocol import Py4JJavaError
from pyspark import SparkContext
from pyspark.sql import SparkSession

from mineru_spark.core.errors import MineruSparkError, UsageError
from mineru_spark.spark.files.base import Files, Listed
from mineru_spark.spark.files.paths import renames_atomically, scheme_of
from mineru_spark.spark.files.stores import S3_SCHEMES

# About 2 MB of JSON.
_FILES_PER_CALL = 10_000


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
        """List the files. They cross from the JVM as JSON, since asking for each would take eight calls."""
        if not self.exists(path):
            return
        iterators = self._jvm.org.apache.hadoop.util.functional.RemoteIterators
        listing, writer = iterators.toList(self._system.listFiles(self._path(path), True)), self._json_writer()
        count = len(listing)
        for first in range(0, count, _FILES_PER_CALL):
            some = listing.subList(first, min(count, first + _FILES_PER_CALL))
            for found in json.loads(writer.writeValueAsString(some)):
                yield found["path"], found["len"], found["modificationTime"] / 1000

    def _json_writer(self) -> Any:
        """A Jackson writer for a list of Hadoop's file statuses."""
        jackson, status = self._jvm.com.fasterxml.jackson, self._hadoop.FileStatus._java_lang_class
        path_as_text = jackson.databind.module.SimpleModule()
        path_as_text.addSerializer(self._path._java_lang_class, jackson.databind.ser.std.ToStringSerializer.instance)
        # With static types a store's own kind of status adds nothing. Of the rest, these raise or ask the store again.
        mapper = jackson.databind.ObjectMapper().registerModule(path_as_text)
        ignored = jackson.annotation.JsonIgnoreProperties.Value.forIgnoredProperties(
            {"symlink", "permission", "owner", "group"}
        )
        mapper.configOverride(status).setIgnorals(ignored)
        mapper.configure(jackson.databind.MapperFeature.USE_STATIC_TYPING, True)
        return mapper.writerFor(
            mapper.getTypeFactory().constructCollectionType(self._jvm.java.util.List._java_lang_class, status)
        )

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
