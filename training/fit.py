"""Fit the prose reader's tagger to the marked examples. README.md says how to run it."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from marks import Example, examples
from network import Network, Signs, highest
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from mi9kit.intent.manifests import load_mandates
from mi9kit.intent.reader.readings import FLAGS, OUTPUTS, READINGS, WEIGHTS, Tagger, kind_of, signs_of
from mi9kit.intent.reader.words import english

VECTORS = "sentence-transformers/all-MiniLM-L6-v2"  # Apache-2.0; its word vectors tell which words are alike
COMMON_WORDS, AXES = 10_000, 160
FEWEST = 3  # times that a sign must be met to learn a vector of its own
EPOCHS, BATCH, RATE, DECAY = 24, 64, 6e-3, 0.1
JOINED = 0.2  # of messages run on from the one before, since real ones are longer than the examples
TERM_KINDS = list(READINGS)
BARRED = torch.tensor([[output not in READINGS[kind] for output in OUTPUTS] for kind in TERM_KINDS])


class Answers(NamedTuple):
    kinds: Tensor  # of each term, or -1 if it takes no reading
    readings: Tensor
    term_flags: Tensor
    flags: Tensor  # of each sentence


def sign_lists(example: Example) -> list[list[list[str]]]:
    return [signs_of(sentence, example.asset_class) for sentence in example.sentences]


def encoded(example: Example, rows: dict[str, int]) -> tuple[Signs, Answers]:
    sentences = sign_lists(example)
    terms = [term for sentence in example.sentences for term in (None, *sentence.terms)]
    kinds = [kind_of(term) if term else "" for term in terms]
    signs = (
        [rows.get(sign, 0) for sentence in sentences for bag in sentence for sign in bag],
        [len(bag) for sentence in sentences for bag in sentence],
        [len(sentence) for sentence in sentences],
        [number - sentence.lead if sentence.lead >= 0 else 0 for number, sentence in enumerate(example.sentences)],
    )
    answers = (
        [TERM_KINDS.index(kind) if kind else -1 for kind in kinds],
        [OUTPUTS.index(term.reading) if term and kind else -1 for term, kind in zip(terms, kinds, strict=True)],
        [FLAGS.index(example.flagged[term]) + 1 if term in example.flagged else 0 for term in terms],
        [[flag in sentence.flags for flag in FLAGS] for sentence in example.sentences],
    )
    return Signs(*map(torch.tensor, signs)), Answers(*map(torch.tensor, answers))


def vocabulary(marked: Sequence[Example]) -> tuple[list[str], Tensor, Tensor]:
    """The signs, their pretrained vectors, and which of them are met often enough to learn one of their own."""
    counts = Counter(sign for example in marked for sentence in sign_lists(example) for bag in sentence for sign in bag)
    pieces = Path(hf_hub_download(VECTORS, "vocab.txt")).read_text(encoding="utf-8").splitlines()
    places = {piece: place for place, piece in enumerate(pieces)}
    common = [piece for piece in pieces if piece.isalpha() and piece in english()][:COMMON_WORDS]
    met = [sign for sign, count in counts.items() if count >= FEWEST or sign in places]
    signs = sorted({"", *common, *met})  # the empty one stands for any that is unknown
    table = load_file(hf_hub_download(VECTORS, "model.safetensors"))["embeddings.word_embeddings.weight"]
    sample = table[[places[word] for word in common]]
    axes = torch.linalg.svd(sample - sample.mean(0), full_matrices=False).Vh[:AXES]
    table = 8 * functional.normalize((table - sample.mean(0)) @ axes.T)
    vectors = torch.stack([table[places[sign]] if sign in places else torch.zeros(AXES) for sign in signs])
    return signs, vectors, torch.tensor([bool(sign) and counts[sign] >= FEWEST for sign in signs])


def loss(network: Network, batch: Sequence[tuple[Signs, Answers]]) -> Tensor:
    signs = Signs(*map(torch.cat, zip(*[signs for signs, _ in batch], strict=True)))
    answers = Answers(*map(torch.cat, zip(*[answers for _, answers in batch], strict=True)))
    messages = (torch.rand(len(batch)) > JOINED).cumsum(0)
    scores = network(signs, messages.repeat_interleave(torch.tensor([len(own.lengths) for own, _ in batch])))
    is_read, flags = answers.kinds >= 0, scores[:, : len(FLAGS)]
    readings = scores[is_read].masked_fill(BARRED[answers.kinds[is_read]], -1e4)
    term_flags = functional.one_hot(answers.term_flags, len(FLAGS) + 1)[:, 1:].float()
    binary = nn.BCEWithLogitsLoss(reduction="sum")
    return (
        functional.cross_entropy(readings, answers.readings[is_read], reduction="sum")
        + binary(highest(flags, signs.lengths), answers.flags.float())
        + 0.3 * binary(flags, term_flags)  # where a mark begins and ends is less sure than its sentence
    ) / len(batch)


class Muon(torch.optim.Optimizer):
    """Jordan et al. (2024): momentum, made orthogonal. PyTorch's own works in bfloat16, which is slow on a CPU."""

    @torch.no_grad()
    def step(self) -> None:
        [group] = self.param_groups
        for weight in group["params"]:
            momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight)).lerp_(weight.grad, 0.05)
            update = weight.grad.lerp(momentum, 0.95)
            update = update / update.norm().clamp(min=1e-7)
            for _ in range(5):
                square = update @ update.T
                update = 3.4445 * update + (2.0315 * square @ square - 4.775 * square) @ update
            weight.mul_(1 - group["lr"] * DECAY).sub_(update, alpha=0.2 * group["lr"] * max(weight.shape) ** 0.5)


def train(network: Network, messages: Sequence[tuple[Signs, Answers]]) -> None:
    inner = [layer.weight for layer in (*network.layers, *network.gates.values())]
    others = [array for array in network.parameters() if not any(array is weight for weight in inner)]
    optimizers = [
        Muon(inner, {"lr": RATE}),
        torch.optim.AdamW(others, RATE, weight_decay=DECAY, fused=True),
    ]
    steps = EPOCHS * -(-len(messages) // BATCH)
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(o, lambda step: min(step / 100, 1 - step / steps)) for o in optimizers
    ]
    for epoch in range(EPOCHS):
        total = 0.0
        for chosen in torch.randperm(len(messages)).split(BATCH):
            network.zero_grad()
            error = loss(network, [messages[number] for number in chosen.tolist()])
            error.backward()
            nn.utils.clip_grad_norm_(network.parameters(), 5)
            for stepper in (*optimizers, *schedules):
                stepper.step()
            total += error.item() * len(chosen)
        print(f"epoch {epoch + 1} of {EPOCHS}: loss {total / len(messages):.3f}", flush=True)
    network.eval()


def stored(network: Network, signs: Sequence[str]) -> dict[str, np.ndarray]:
    """Each weight as one byte, with a scale for its row."""
    arrays = {"signs": np.array(signs)}
    for name, array in network.arrays().items():
        scale = (array.abs().amax(-1, keepdim=True) / 127).clamp(1e-4).half()
        arrays |= {
            name: (array / scale).round().clamp(-127, 127).to(torch.int8).contiguous().numpy(),
            f"{name} scale": scale.numpy(),
        }
    return arrays


def fit(marked: Sequence[Example], path: Path) -> None:
    torch.manual_seed(0)
    signs, vectors, is_learned = vocabulary(marked)
    rows = {sign: row for row, sign in enumerate(signs)}
    network, messages = Network(vectors, is_learned), [encoded(example, rows) for example in marked]
    train(network, messages)
    arrays = stored(network, signs)
    np.savez_compressed(path, **arrays)
    tagger = Tagger(arrays)
    for example, (own, _) in zip(marked[::500], messages[::500], strict=True):  # the two must be one network
        scores = np.vstack(tagger.scores(sign_lists(example), [sentence.lead for sentence in example.sentences]))
        np.testing.assert_allclose(scores, network(own, 0 * own.lengths).detach(), atol=1)


if __name__ == "__main__":
    torch.set_num_threads(1)  # the matrices are too small to gain from more
    fit(list(examples(load_mandates())), WEIGHTS)
