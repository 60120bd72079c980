"""InferSent's sentence encoders. Each turns padded word vectors into one vector a text, by max pooling."""

import torch
from torch import nn


class BiLstm(nn.Module):
    """Two LSTMs over padded rows, which a CPU runs far faster than one bidirectional LSTM over packed rows."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.forwards = nn.LSTM(inputs, outputs // 2, batch_first=True)
        self.backwards = nn.LSTM(inputs, outputs // 2, batch_first=True)

    def forward(self, words: torch.Tensor, lengths: torch.Tensor) -> torch.Tensor:
        # Each row is reversed within its own length, so padding still comes last. A maximum ignores the order.
        mirrored = (lengths[:, None] - 1 - torch.arange(words.shape[1], device=words.device)).clamp(min=0)
        reversed_words = words.take_along_dim(mirrored[:, :, None], dim=1)
        return _max_pool(torch.cat([self.forwards(words)[0], self.backwards(reversed_words)[0]], dim=2), lengths)


class Convolution(nn.Module):
    """The lighter choice: filters over each three neighbouring words (Kim 2014)."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.filters = nn.Conv1d(inputs, outputs, kernel_size=3, padding=1)

    def forward(self, words: torch.Tensor, lengths: torch.Tensor) -> torch.Tensor:
        return _max_pool(self.filters(words.transpose(1, 2)).transpose(1, 2), lengths).tanh()


ENCODERS: dict[str, type[BiLstm | Convolution]] = {"bilstm": BiLstm, "cnn": Convolution}


def _max_pool(states: torch.Tensor, lengths: torch.Tensor) -> torch.Tensor:
    padding = torch.arange(states.shape[1], device=states.device) >= lengths[:, None]
    return states.masked_fill(padding[:, :, None], -torch.inf).max(dim=1).values
