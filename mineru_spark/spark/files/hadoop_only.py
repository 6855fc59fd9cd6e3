"""The settings of a store that Hadoop's connectors follow and pyarrow cannot.

Each store has two lists. Storage settings decide where and how an object is kept, so going round them would leak or
misread data. Access settings decide who asks the store, and by which way.
"""

from collections.abc import Callable, Iterable

Settings = Callable[[str], str | None]

# These follow `fs.s3a.` or `fs.s3a.bucket.NAME.`.
S3A_STORAGE = ("encryption.algorithm", "server-side-encryption-algorithm", "acl.default", "create.storage.class")
S3A_ACCESS = (
    "access.grants.enabled",
    "accesspoint.arn",
    "assumed.role.policy",
    "authorization.roleMapping",
    "credentials.resolver",
    "custom.signers",
    "delegation.token.binding",
    "proxy.host",
    "requester.pays.enabled",
    "security.credential.provider.path",
)
# These follow `fs.s3.` or `fs.s3.bucket.NAME.`. Since EMR 7.10, its S3A obeys them too.
EMRFS_STORAGE = (
    "enableServerSideEncryption",
    "serverSideEncryption.kms.keyId",
    "cse.enabled",
    "canned.acl",
    "storageClass",
)
EMRFS_ACCESS = (
    "authorization.roleMapping",
    "awsAccessKeyId",
    "credentialsResolverClass",
    "s3AccessGrants.enabled",
    "useRequesterPaysHeader",
)
# These follow `fs.azure.`, and may end with an account's host.
AZURE_STORAGE = (
    "client-provided-encryption-key",
    "encryption.encoded.client-provided-key",
    "encryption.context.provider.type",
)
AZURE_ACCESS = ("account.keyprovider", "sas.token.provider.type")
# These follow `fs.gs.`.
GCS_STORAGE = ("encryption.key", "encryption.algorithm")
GCS_ACCESS = (
    "auth.access.token.provider",
    "auth.access.token.provider.impl",
    "auth.impersonation.service.account",
    "auth.service.account.json.keyfile",
    "proxy.address",
    "requester.pays.mode",
)

# The providers of credentials whose sources pyarrow has too: the keys in the settings, or the machine's own.
_FOLLOWED_PROVIDERS = frozenset(
    {
        "AnonymousAWSCredentialsProvider",
        "AssumedRoleCredentialProvider",
        "ClientCredsTokenProvider",
        "ContainerCredentialsProvider",
        "DefaultAWSCredentialsProviderChain",
        "DefaultCredentialsProvider",
        "EC2ContainerCredentialsProviderWrapper",
        "EnvironmentVariableCredentialsProvider",
        "IAMInstanceCredentialsProvider",
        "InstanceProfileCredentialsProvider",
        "MsiTokenProvider",
        "ProfileCredentialsProvider",
        "SimpleAWSCredentialsProvider",
        "TemporaryAWSCredentialsProvider",
        "WebIdentityTokenCredentialsProvider",
        "WebIdentityTokenFileCredentialsProvider",
        "WorkloadIdentityTokenProvider",
    }
)
# Values that ask for what a store does anyway.
_DEFAULTS = ("", "false", "none", "disabled", "standard")


def first_in_force(names: Iterable[str], settings: Settings) -> str | None:
    """The name of the first of these settings that is set to something other than its default."""
    return next((name for name in names if (settings(name) or "").lower() not in _DEFAULTS), None)


def has_own_provider(classes: str | None) -> bool:
    """Whether a setting's list of Java classes has a provider of credentials that pyarrow has no match for."""
    names = (each.strip().rpartition(".")[2] for each in (classes or "").split(","))
    return any(name and name not in _FOLLOWED_PROVIDERS for name in names)
