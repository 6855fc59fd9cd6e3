"""Our continuous batching gives what transformers gives for each prompt alone, on tiny models with random weights."""

import pytest
import torch
from transformers import AutoModelForImageTextToText, Idefics3Config, Qwen2VLConfig

from mineru_spark.engine.backends.transformers.cpu_layers import tune_for_cpu
from mineru_spark.engine.backends.transformers.running_batch import RunningBatch

IMAGE, IMAGE_START, STEPS = 5, 6, 300
TEXT = {
    "vocab_size": 200,
    "hidden_size": 32,
    "intermediate_size": 64,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "initializer_range": 0.3,
}


def granite_like():
    vision = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    vision |= {"image_size": 16, "patch_size": 4}
    config = Idefics3Config(text_config=TEXT, vision_config=vision, image_token_id=IMAGE, pad_token_id=0)
    return config, lambda ids: {"pixel_values": torch.rand(1, 1, 3, 16, 16)}


def mineru_like():
    rope = {"rope_type": "default", "rope_theta": 10_000.0, "mrope_section": [2, 1, 1]}
    vision = {"depth": 1, "embed_dim": 16, "hidden_size": 32, "num_heads": 2, "patch_size": 2}
    config = Qwen2VLConfig(
        text_config=TEXT | {"rope_parameters": rope},
        vision_config=vision,
        image_token_id=IMAGE,
        vision_start_token_id=IMAGE_START,
    )
    grid = torch.tensor([[1, 4, 4]])
    return config, lambda ids: {
        "pixel_values": torch.rand(16, 24),
        "image_grid_thw": grid,
        "mm_token_type_ids": (ids == IMAGE).int(),
    }


@pytest.mark.parametrize("tuned", [False, True])
@pytest.mark.parametrize("kind", [granite_like, mineru_like])
@torch.inference_mode()
def test_sequences_that_join_and_leave_do_not_disturb_each_other(kind, tuned):
    torch.manual_seed(0)
    torch.set_num_threads(1)
    config, picture = kind()
    model = AutoModelForImageTextToText.from_config(config).eval()
    model.generation_config.eos_token_id = None
    prompts = [torch.tensor([[IMAGE_START, *[IMAGE] * 4, *range(10, 10 + length)]]) for length in (3, 40, 11)]
    inputs = [{"input_ids": ids, "attention_mask": torch.ones_like(ids), **picture(ids)} for ids in prompts]
    joins_at, lengths = {0: 0, 4: 1, 15: 2}, [20, STEPS, 9]
    expected = [
        model.generate(**each, max_new_tokens=length, do_sample=False)[0, -length:].tolist()
        for each, length in zip(inputs, lengths, strict=True)
    ]

    if tuned:
        tune_for_cpu(model)
    batch, running, found = RunningBatch(model), [], [[], [], []]
    for step in range(STEPS + 3):
        if step in joins_at:
            running.append(joins_at[step])
            found[running[-1]].append(int(batch.join(inputs[running[-1]]).argmax()))
        for which, scores in zip(running, batch.step([found[which][-1] for which in running]), strict=True):
            found[which].append(int(scores.argmax()))
        for which in [which for which in running if len(found[which]) == lengths[which]]:
            batch.leave(running.index(which))
            running.remove(which)
    assert found == expected and len(set(found[1])) > 10
