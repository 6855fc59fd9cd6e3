"""How Python reaches a store, from the settings that the session has for Hadoop's connector to it."""

import os
import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import pyarrow.fs

from mineru_spark.core.errors import UsageError
from mineru_spark.spark.files import hadoop_only
from mineru_spark.spark.files.hadoop_only import Settings, first_in_force, has_own_provider

S3_SCHEMES = ("s3", "s3a", "s3n")
_AZURE_SCHEMES = ("abfs", "abfss", "wasb", "wasbs")
# The first pyarrow whose AzureFileSystem takes each of these.
_AZURE_ARGUMENT_SINCE = {"sas_token": 20, "tenant_id": 21}


@dataclass(frozen=True)
class Store:
    """It travels to the executors with its keys, inside the task and never in a plan."""

    scheme: str
    authority: str
    # What pyarrow's paths begin with: a bucket or a container.
    top: str
    arguments: tuple[tuple[str, Any], ...] = field(default=(), repr=False)
    # A setting in force, such as encryption, by which Hadoop stores objects in a way that pyarrow cannot.
    storage_setting: str | None = None
    # Hadoop reaches the store with credentials, or by a way, that pyarrow does not have.
    has_other_access: bool = False

    def check_storage(self) -> None:
        """Raises UsageError if pyarrow would read or write other bytes than the session's own file system."""
        if self.storage_setting:
            raise UsageError(
                f"{self.scheme}://{self.authority} has the setting {self.storage_setting}, "
                "which only a classic session can follow."
            )


def store_of(path: str, settings: Settings) -> Store | None:
    """None for a file system that only Hadoop knows."""
    if not (found := re.match(r"([\w+.-]+)://([^/]*)", path)):
        return None
    scheme, authority = found.groups()
    if scheme in S3_SCHEMES:
        return _s3(scheme, authority, settings)
    if scheme in _AZURE_SCHEMES:
        return _azure(scheme, authority, settings)
    if scheme in ("gs", "gcs"):
        return _gcs(scheme, authority, settings)
    return Store(scheme, authority, "") if scheme == "hdfs" else None


def _s3(scheme: str, bucket: str, settings: Settings) -> Store:
    """An S3 bucket, with pyarrow's arguments from the `fs.s3a` settings."""

    def option(name: str) -> str | None:
        return settings(f"fs.s3a.bucket.{bucket}.{name}") or settings(f"fs.s3a.{name}")

    arguments: dict[str, Any] = {"region": option("endpoint.region")}
    # Hadoop 3.3 has Amazon's central endpoint for a default.
    if (endpoint := option("endpoint")) and endpoint != "s3.amazonaws.com":
        protocol, _, host = endpoint.rstrip("/").rpartition("://")
        is_plain = (option("connection.ssl.enabled") or "").lower() == "false"
        by_path = (option("path.style.access") or "").lower() == "true" or bool(re.fullmatch(r"[\d.:]+", host))
        of_amazon = re.search(r"\bs3[.-]([a-z]{2}-[a-z-]+-\d)\.", host)
        arguments = {
            "region": arguments["region"] or (of_amazon[1] if of_amazon else "us-east-1"),
            "endpoint_override": host,
            "scheme": protocol or ("http" if is_plain else "https"),
            "force_virtual_addressing": not by_path,
        }
    provider = option("aws.credentials.provider") or ""
    if provider.endswith("AnonymousAWSCredentialsProvider") and "," not in provider:
        arguments["anonymous"] = True
    elif provider.endswith("AssumedRoleCredentialProvider"):
        arguments["role_arn"] = option("assumed.role.arn")
    else:
        arguments |= {name.replace(".", "_"): option(name) for name in ("access.key", "secret.key", "session.token")}
    storage = first_in_force(hadoop_only.S3A_STORAGE, option)
    emrfs_storage, emrfs_access = _emrfs(bucket, settings)
    other_access = emrfs_access or has_own_provider(provider) or bool(first_in_force(hadoop_only.S3A_ACCESS, option))
    storage = f"fs.s3a.{storage}" if storage else emrfs_storage
    return Store(scheme, bucket, bucket, _given(arguments), storage, other_access)


def _emrfs(bucket: str, settings: Settings) -> tuple[str | None, bool]:
    """A Store's `storage_setting` and `has_other_access`, from the settings of EMR's and Glue's own connector."""

    def in_force(names: tuple[str, ...]) -> str | None:
        return first_in_force(
            (f"fs.s3.{scope}{name}" for name in names for scope in (f"bucket.{bucket}.", "")), settings
        )

    storage = in_force(hadoop_only.EMRFS_STORAGE)
    # At another vendor's endpoint, the bucket is not Amazon's bucket of that name.
    if not storage and (endpoint := settings("fs.s3n.endpoint")) and ".amazonaws.com" not in endpoint:
        storage = "fs.s3n.endpoint"
    own_provider = has_own_provider(settings("fs.s3.customAWSCredentialsProvider"))
    return storage, own_provider or bool(in_force(hadoop_only.EMRFS_ACCESS))


def _gcs(scheme: str, bucket: str, settings: Settings) -> Store:
    def in_force(names: tuple[str, ...]) -> str | None:
        return first_in_force((f"fs.gs.{name}" for name in names), settings)

    return Store(scheme, bucket, bucket, (), in_force(hadoop_only.GCS_STORAGE), bool(in_force(hadoop_only.GCS_ACCESS)))


def _azure(scheme: str, authority: str, settings: Settings) -> Store:
    """An Azure container, with pyarrow's arguments from the `fs.azure` settings."""
    container, _, host = authority.rpartition("@")
    account, _, domain = host.partition(".")

    def option(name: str) -> str | None:
        return settings(f"fs.azure.{name}.{host}") or settings(f"fs.azure.{name}")

    arguments = {"account_name": account}
    # The domain differs in the clouds of China and of governments.
    arguments |= {f"{kind}_storage_authority": f".{kind}.{domain.partition('.')[2]}" for kind in ("blob", "dfs")}
    if tenant := re.match(r"https://[^/]+/([^/]+)/", option("account.oauth2.client.endpoint") or ""):
        secrets = {f"client_{name}": option(f"account.oauth2.client.{name}") for name in ("id", "secret")}
        secrets["tenant_id"] = tenant[1]
    elif token := option(f"sas.fixed.token.{container}") or option("sas.fixed.token") or option(f"sas.{container}"):
        secrets = {"sas_token": f"?{token.removeprefix('?')}"}
    else:
        secrets = {"account_key": option("account.key")}
    storage = first_in_force(hadoop_only.AZURE_STORAGE, option)
    own_provider = has_own_provider(option("account.oauth.provider.type"))
    other_access = own_provider or bool(first_in_force(hadoop_only.AZURE_ACCESS, option))
    given = _given(arguments | secrets)
    return Store(scheme, authority, container, given, storage and f"fs.azure.{storage}", other_access)


def _given(arguments: dict[str, Any]) -> tuple[tuple[str, Any], ...]:
    """The arguments that have a value, in a form that can be hashed."""
    return tuple((name, value) for name, value in arguments.items() if value)


@lru_cache(maxsize=16)
def connect(store: Store) -> pyarrow.fs.FileSystem:
    """With no key in the settings, pyarrow asks the machine's own credentials, as Hadoop does.

    Raises UsageError if this process's pyarrow, which may not be the driver's, does not take the store's settings.
    """
    try:
        return _file_system(store)
    except ValueError as error:  # as for half of a pair of keys, whose other half is in Hadoop's key store
        raise UsageError(f"pyarrow cannot reach {store.scheme}://{store.authority}. {error}") from None


def _file_system(store: Store) -> pyarrow.fs.FileSystem:
    arguments = dict(store.arguments)
    if store.scheme in S3_SCHEMES:
        region = (
            arguments.pop("region", None) or os.environ.get("AWS_REGION") or pyarrow.fs.resolve_s3_region(store.top)
        )
        return pyarrow.fs.S3FileSystem(region=region, **arguments)
    if store.scheme in _AZURE_SCHEMES:
        needed = max(_AZURE_ARGUMENT_SINCE.get(name, 0) for name in arguments)
        if int(pyarrow.__version__.partition(".")[0]) < needed:
            raise ValueError(f"Its credentials need pyarrow {needed} or later, and this is {pyarrow.__version__}.")
        return pyarrow.fs.AzureFileSystem(**arguments)
    return pyarrow.fs.FileSystem.from_uri(f"{store.scheme}://{store.authority}/")[0]
