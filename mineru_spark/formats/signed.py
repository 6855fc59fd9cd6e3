"""Takes a file or a mail out of the signature that wraps it (PKCS #7, as in S/MIME). The signature is not checked."""

import re

from mineru_spark.core.errors import Code, InputError

# A sequence that starts with the id of signed data, enveloped data, or authenticated enveloped data.
SIGNATURE = re.compile(
    rb"\x30.{1,5}\x06(?:\x09\x2a\x86\x48\x86\xf7\x0d\x01\x07[\x02\x03]|\x0b\x2a\x86\x48\x86\xf7\x0d\x01\x09\x10\x01\x17)",
    re.DOTALL,
)


def signed_content(wrapped: bytes) -> bytes:
    """Returns what was signed. Raises InputError if it is encrypted, or if the signature stands alone."""
    from asn1crypto.cms import ContentInfo

    wrapping = ContentInfo.load(wrapped)
    if wrapping["content_type"].native != "signed_data":
        raise InputError(Code.ENCRYPTED, "It is encrypted with S/MIME. Save it without that.")
    if not (content := wrapping["content"]["encap_content_info"]["content"].native):
        raise InputError(Code.EMPTY, "It is a signature alone, without the file that was signed.")
    return bytes(content)
