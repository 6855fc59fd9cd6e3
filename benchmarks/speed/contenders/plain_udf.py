"""What users write today: a pandas UDF that loads transformers in each worker and reads page after page."""

from collections.abc import Callable, Iterator
from pathlib import Path

import pandas as pd
import pypdfium2 as pdfium
from PIL import Image
from pyspark.sql import functions as F

import mineru_spark as ms
from benchmarks.speed.contenders.timing import hand_in, settings, timed
from mineru_spark.core.pipelines import PIPELINES
from mineru_spark.engine.cpu import cpu_dtype
from mineru_spark.models.doctags import PAGE_PROMPT
from mineru_spark.spark.cluster import task_slots


def granite_reader(checkpoint: str, max_tokens: int) -> Callable[[Image.Image], str]:
    import torch
    from transformers import AutoModelForImageTextToText, AutoProcessor

    device, dtype = ("cuda", "bfloat16") if torch.cuda.is_available() else ("cpu", cpu_dtype())
    processor = AutoProcessor.from_pretrained(checkpoint)
    model = AutoModelForImageTextToText.from_pretrained(checkpoint, dtype=dtype).to(device)
    message = {"role": "user", "content": [{"type": "image"}, {"type": "text", "text": PAGE_PROMPT}]}
    prompt = processor.apply_chat_template([message], add_generation_prompt=True)

    def read(image: Image.Image) -> str:
        inputs = processor(text=prompt, images=[image], return_tensors="pt").to(device)
        tokens = model.generate(**inputs, max_new_tokens=max_tokens, do_sample=False, use_cache=True)
        return processor.decode(tokens[0, inputs["input_ids"].shape[1] :], skip_special_tokens=False)

    return read


def mineru_reader(checkpoint: str, _: int) -> Callable[[Image.Image], str]:
    from mineru_vl_utils import MinerUClient

    client = MinerUClient("transformers", model_path=checkpoint, use_tqdm=False)
    return lambda image: "\n".join(block.content or "" for block in client.two_step_extract(image))


def main() -> None:
    given = settings()
    options, spark = ms.Options.of(given["options"]), ms.get_spark(conf=given["conf"])
    is_doctags = PIPELINES[options.pipeline].protocol == "doctags"
    reader, slots = granite_reader if is_doctags else mineru_reader, task_slots(spark)

    @F.pandas_udf("array<string>")
    def parse_pdf(batches: Iterator[pd.Series]) -> Iterator[pd.Series]:
        read = reader(options.checkpoint, options.max_tokens)
        for batch in batches:
            yield batch.map(lambda pdf: [read(page.render(200 / 72).to_pil()) for page in pdfium.PdfDocument(pdf)])

    def parse(folder: Path) -> list[tuple[str, str]]:
        pdfs = spark.read.format("binaryFile").load(str(folder)).coalesce(1).repartition(slots)
        return pdfs.select("path", F.explode(parse_pdf("content"))).collect()

    hand_in(timed(parse), doctags=is_doctags)
    spark.stop()


if __name__ == "__main__":
    main()
