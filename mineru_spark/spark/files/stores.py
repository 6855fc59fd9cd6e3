"""How Python reaches a store, from the settings that the session has for Hadoop's connector to it."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import pyarrow.fs

Settings = Callable[[str], str | None]
S3_SCHEMES = ("s3", "s3a", "s3n")
_AZURE_SCHEMES = ("abfs", "abfss", "wasb", "wasbs")


@dataclass(frozen=True)
class Store:
    """It travels to the executors with its keys, inside the task and never in a plan."""

    scheme: str
    authority: str
    # What pyarrow's paths begin with: a bucket or a container.
    top: str
    arguments: tuple[tuple[str, Any], ...] = field(default=(), repr=False)
    # Hadoop encrypts what it writes in a way of the user's choosing, which pyarrow cannot follow.
    is_encrypted: bool = False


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
        return Store(scheme, authority, authority, is_encrypted=bool(settings("fs.gs.encryption.key")))
    return Store(scheme, authority, "") if scheme == "hdfs" else None


def _s3(scheme: str, bucket: str, settings: Settings) -> Store:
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
    is_encrypted = bool(option("encryption.algorithm") or option("server-side-encryption-algorithm"))
    return Store(scheme, bucket, bucket, _given(arguments), is_encrypted)


def _azure(scheme: str, authority: str, settings: Settings) -> Store:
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
    is_encrypted = bool(option("encryption.encoded.client-provided-key") or option("encryption.context.provider.type"))
    return Store(scheme, authority, container, _given(arguments | secrets), is_encrypted)


def _given(arguments: dict[str, Any]) -> tuple[tuple[str, Any], ...]:
    return tuple((name, value) for name, value in arguments.items() if value)


@lru_cache(maxsize=16)
def connect(store: Store) -> pyarrow.fs.FileSystem:
    """With no key in the settings, pyarrow asks the machine's own credentials, as Hadoop does."""
    arguments = dict(store.arguments)
    if store.scheme in S3_SCHEMES:
        region = (
            arguments.pop("region", None) or os.environ.get("AWS_REGION") or pyarrow.fs.resolve_s3_region(store.top)
        )
        return pyarrow.fs.S3FileSystem(region=region, **arguments)
    if store.scheme in _AZURE_SCHEMES:
        return pyarrow.fs.AzureFileSystem(**arguments)
    return pyarrow.fs.FileSystem.from_uri(f"{store.scheme}://{store.authority}/")[0]
