"""A transformers model with its running requests. Each request keeps its own sampling and limits."""

from typing import Any

from transformers import (
    MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING,
    AutoConfig,
    AutoModelForCausalLM,
    AutoModelForImageTextToText,
    AutoProcessor,
    AutoTokenizer,
)

from mineru_spark.engine.backends.chat_server import Completion
from mineru_spark.engine.backends.transformers.cpu_layers import tune_for_cpu
from mineru_spark.engine.backends.transformers.running_batch import RunningBatch
from mineru_spark.engine.backends.transformers.sampling import Answer


def _load(checkpoint: str, device: str, dtype: Any) -> tuple[Any, Any]:
    """The model and its processor, which for a model of text alone is its tokenizer."""
    config = AutoConfig.from_pretrained(checkpoint)
    if type(config) not in MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING:
        text_model: Any = AutoModelForCausalLM.from_pretrained(checkpoint, dtype=dtype)
        return text_model.to(device).eval(), AutoTokenizer.from_pretrained(checkpoint)
    if config.model_type == "qwen2_vl":
        # MinerU's checkpoint needs its tied weights repaired.
        from mineru_vl_utils.transformers_loading import load_transformers_model, load_transformers_processor

        model = load_transformers_model(checkpoint, device_map=device).to(dtype)
        return model.eval(), load_transformers_processor(checkpoint)
    model = AutoModelForImageTextToText.from_pretrained(checkpoint, dtype=dtype).to(device)
    return model.eval(), AutoProcessor.from_pretrained(checkpoint)


def _as_parts(content: Any) -> Any:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


class TransformersEngine:
    """Generates answers to several requests at once. `admit` adds a request, and `step` gives each one more token."""

    def __init__(self, checkpoint: str, device: str, dtype: Any) -> None:
        model, processor = _load(checkpoint, device, dtype)
        if device == "cpu":
            tune_for_cpu(model)
        self.answers: list[Answer] = []
        self._batch, self._processor, self._device = RunningBatch(model), processor, model.device
        self._tokenizer = getattr(processor, "tokenizer", processor)
        self._context = model.config.get_text_config().max_position_embeddings
        ends = model.generation_config.eos_token_id
        self._end_tokens = {*(ends if isinstance(ends, list) else [ends]), self._tokenizer.eos_token_id}

    def admit(self, completion: Completion) -> None:
        """Reads a request's prompt and adds it to the batch, or refuses it if it is malformed or too long."""
        try:
            inputs = self._inputs(completion)
        except MemoryError:
            raise
        except Exception as error:  # no model has run yet, so the fault is the request's
            return completion.refuse(f"{type(error).__name__}: {error}")
        try:
            if (length := inputs["input_ids"].shape[1]) >= self._context:
                raise ValueError(f"The prompt has {length} tokens and the model takes {self._context}.")
            scores = self._batch.join(inputs.to(self._device))
        except ValueError as error:
            return completion.refuse(str(error))
        self.answers.append(Answer(completion, length, self._context))
        self._choose(len(self.answers) - 1, scores)

    def _inputs(self, completion: Completion) -> Any:
        messages = completion.messages
        if self._processor is self._tokenizer:
            if completion.images:
                raise ValueError("This model reads only text, and no images.")
            return self._tokenizer.apply_chat_template(
                messages, add_generation_prompt=True, return_dict=True, return_tensors="pt"
            )
        if not completion.images:  # the templates of some vision models drop a content that is no list of parts
            messages = [each | {"content": _as_parts(each["content"])} for each in messages]
        prompt = self._processor.apply_chat_template(messages, add_generation_prompt=True, tokenize=False)
        images = [[image.convert("RGB") for image in completion.images]] if completion.images else None
        sizing = completion.body.get("mm_processor_kwargs", {})
        return self._processor(text=[prompt], images=images, return_tensors="pt", **sizing)

    def step(self) -> None:
        scores = self._batch.step([answer.tokens[-1] for answer in self.answers])
        for row in reversed(range(len(self.answers))):
            self._choose(row, scores[row])

    def _choose(self, row: int, scores: Any) -> None:
        """Picks one answer's next token from its scores, and sends the answer if that ends it."""
        answer = self.answers[row]
        answer.adjust(scores)
        token = int(scores.argmax())
        if not (ended := token in self._end_tokens):
            answer.add(token)
        reason = "stop" if ended else "repetition" if answer.completion.loops(answer.tokens) else "length"
        if reason != "length" or len(answer.tokens) >= answer.limit or answer.completion.abandoned:
            decode = self._tokenizer.decode
            text = decode(answer.tokens, skip_special_tokens=False, clean_up_tokenization_spaces=False)
            answer.completion.finish(text, reason, answer.prompt_tokens, len(answer.tokens))
            del self.answers[row]
            self._batch.leave(row)
