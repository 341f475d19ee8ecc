"""Adds the image token to `/v1/models`, for a client on a host that cannot read the checkpoint."""

from typing import Any

from vllm.entrypoints.openai.models.serving import OpenAIServingModels

from rollout_runtime.plugin import patch


def install() -> None:
    show = OpenAIServingModels.show_available_models

    async def show_with_image_token(serving: OpenAIServingModels) -> Any:
        models: Any = await show(serving)
        config = serving.model_config.hf_config
        models.data[0].image_token_id = getattr(config, "image_token_id", getattr(config, "image_token_index", None))
        return models

    patch(OpenAIServingModels, show_available_models=show_with_image_token)
