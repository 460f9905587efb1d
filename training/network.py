"""The tagger of `mi9kit/intent/reader/readings.py` in PyTorch, for a batch of messages laid end to end."""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from mi9kit.intent.reader.readings import DOUBLINGS, LAYERS, OUTPUTS

EMBEDDING, WIDTH = 56, 80
DROPOUT = 0.1
SIGNS_DROPPED = 0.12  # so that it leans on no single word, and meets words that it does not know
_SEEN = {"neighbours": 3, "memory": 2, "sentences": 4}  # how many rows wide each kind of layer's input is


class Signs(NamedTuple):
    rows: Tensor  # of every sign
    bags: Tensor  # how many signs each term has
    lengths: Tensor  # how many terms each sentence has
    leads: Tensor  # how many sentences back its heading is, or 0


class Network(nn.Module):
    def __init__(self, vectors: Tensor, is_learned: Tensor) -> None:
        """Each sign has a pretrained vector, which may be zeros. One that is met often also learns its own."""
        super().__init__()
        self.vectors, self.own_rows = vectors, is_learned.cumsum(0) * is_learned
        self.own = nn.Embedding(int(is_learned.sum()) + 1, EMBEDDING, padding_idx=0)
        self.own.weight.data *= 0.1
        self.projection = nn.Linear(vectors.shape[1], EMBEDDING, bias=False)
        self.input = nn.Linear(EMBEDDING, WIDTH)
        self.layers = nn.ModuleList(nn.Linear(_SEEN[layer] * WIDTH, WIDTH) for layer in LAYERS)
        self.gates = nn.ModuleDict(
            {str(n): nn.Linear(WIDTH, 2 * WIDTH) for n, layer in enumerate(LAYERS) if layer == "memory"}
        )
        for gate in self.gates.values():
            gate.bias.data[:WIDTH] += 1  # begin by remembering
        self.output = nn.Linear(WIDTH, len(OUTPUTS))
        self.noise = (torch.rand(5_000_000) > DROPOUT) / (1 - DROPOUT)  # drawing it afresh takes a third of the time

    def forward(self, signs: Signs, messages: Tensor) -> Tensor:
        """`messages` numbers the message of each sentence."""
        kept = signs.rows * (torch.rand(len(signs.rows)) >= SIGNS_DROPPED * self.training)
        rows, places = kept.unique(return_inverse=True)
        bags = functional.embedding_bag(places, self.embedding(rows), signs.bags.cumsum(0) - signs.bags, mode="sum")
        hidden = self.input(self.dropped(bags))
        sentences = torch.repeat_interleave(signs.lengths)
        for number, (layer, linear) in enumerate(zip(LAYERS, self.layers, strict=True)):
            seen = functional.rms_norm(hidden, [WIDTH], eps=1e-5)
            if layer == "sentences":
                pooled = highest(seen, signs.lengths)
                headings = pooled[torch.arange(len(pooled)) - signs.leads] * (signs.leads > 0)[:, None]
                around = linear(self.dropped(torch.hstack([with_neighbours(pooled, messages), headings])))
                hidden = hidden + around.index_select(0, sentences)
                continue
            seen = self.dropped(seen)
            if layer == "memory":
                seen = torch.hstack([seen, *memories(self.gates[str(number)](seen), messages[sentences])])
            hidden = hidden + linear(seen if layer == "memory" else with_neighbours(seen, messages[sentences])).relu()
        return self.output(functional.rms_norm(hidden, [WIDTH], eps=1e-5))

    def embedding(self, rows: Tensor) -> Tensor:
        return self.projection(self.vectors[rows]) + self.own(self.own_rows[rows])

    def dropped(self, rows: Tensor) -> Tensor:
        start = int(torch.randint(len(self.noise) - rows.numel(), ()))
        return rows * self.noise[start : start + rows.numel()].view_as(rows) if self.training else rows

    def arrays(self) -> dict[str, Tensor]:
        """The weights, as the tagger names and multiplies them."""
        named = {
            name: array.t() for name, array in self.state_dict().items() if not name.startswith(("own", "projection"))
        }
        return {**named, "embedding": self.embedding(torch.arange(len(self.vectors))).detach()}


def highest(rows: Tensor, lengths: Tensor) -> Tensor:
    return functional.embedding_bag(torch.arange(len(rows)), rows.contiguous(), lengths.cumsum(0) - lengths, mode="max")


def continues(messages: Tensor, step: int) -> Tensor:
    """Whether the row `step` before each is of the same message."""
    same = messages.roll(step) == messages
    same[min(step, 0)] = False
    return same[:, None]


def with_neighbours(rows: Tensor, messages: Tensor) -> Tensor:
    left, right = (rows.roll(step, 0) * continues(messages, step) for step in (1, -1))
    return torch.hstack([left, rows, right])


def memories(gates: Tensor, messages: Tensor) -> list[Tensor]:
    kept, news = gates.chunk(2, 1)
    kept = kept.sigmoid()
    halves = zip(kept.chunk(2, 1), ((1 - kept) * news).chunk(2, 1), (1, -1), strict=True)
    return [Scan.apply(half * continues(messages, step), new, step) for half, new, step in halves]


class Scan(torch.autograd.Function):
    """`memory[t] = kept[t] * memory[t - step] + news[t]`. Its gradient is the same scan, the other way."""

    @staticmethod
    def run(kept: Tensor, news: Tensor, step: int) -> Tensor:
        kept, memory = kept.clone(), news.clone()
        for reach in DOUBLINGS:
            later, earlier = (slice(reach, None), slice(-reach))[::step]
            memory[later] += kept[later] * memory[earlier]
            kept[later] = kept[later] * kept[earlier]
        return memory

    @staticmethod
    def forward(context: Any, kept: Tensor, news: Tensor, step: int) -> Tensor:
        memory = Scan.run(kept, news, step)
        context.save_for_backward(kept, memory)
        context.step = step
        return memory

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor, None]:
        (kept, memory), step = context.saved_tensors, context.step
        carried = Scan.run(kept.roll(-step, 0), gradient, -step)
        return carried * memory.roll(step, 0), carried, None
