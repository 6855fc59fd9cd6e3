"""A streaming job for spark-submit: stream.py INPUT OUTPUT [--every INTERVAL] [OPTION=VALUE ...]."""

import argparse

import mineru_spark as ms

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("input")
    parser.add_argument("output")
    parser.add_argument("options", nargs="*", metavar="OPTION=VALUE")
    parser.add_argument("--checkpoint", help="default: OUTPUT/_checkpoint")
    parser.add_argument("--every", help="keep running, for example '5 minutes'; default: stop when up to date")
    args = parser.parse_intermixed_args()
    options = dict(option.partition("=")[::2] for option in args.options)
    on_s3 = any(path.startswith(("s3:", "s3a:")) for path in (args.input, args.output, args.checkpoint or ""))
    spark = ms.get_spark(delta=options.get("format") == "delta", s3=on_s3)
    pdfs = ms.read_pdfs(spark, args.input, streaming=True)
    ms.parse_stream(pdfs, args.output, checkpoint=args.checkpoint, every=args.every, **options).awaitTermination()
