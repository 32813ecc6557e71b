"""Trains the two networks of the co-verification studies, and writes a sample of MNIST's test set.

Usage: python train_paper_networks.py MNIST CIFAR10, the folders of the two data sets.
Needs PyTorch, onnx and NumPy.
"""

import gzip
import sys
from pathlib import Path

import torch
from torch import nn
from train_cifar10 import BATCH, HERE, SAMPLE_IMAGES, read

Examples = tuple[torch.Tensor, torch.Tensor]
IMAGES_HEADER_BYTES = 16
LABELS_HEADER_BYTES = 8


def lenet() -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(1, 6, 5),
        nn.MaxPool2d(2),
        nn.Conv2d(6, 16, 5),
        nn.MaxPool2d(2),
        nn.Conv2d(16, 120, 4),
        nn.Flatten(),
        nn.Linear(120, 84),
        nn.ReLU(),
        nn.Linear(84, 10),
    )


def cifar10_quick() -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(3, 5, 5, padding=2),
        nn.MaxPool2d(3, 2, ceil_mode=True),
        nn.ReLU(),
        nn.Conv2d(5, 10, 5, padding=2),
        nn.ReLU(),
        nn.AvgPool2d(3, 2, ceil_mode=True, count_include_pad=False),
        nn.Conv2d(10, 15, 5, padding=2),
        nn.ReLU(),
        nn.AvgPool2d(3, 2, ceil_mode=True, count_include_pad=False),
        nn.Flatten(),
        nn.Linear(240, 50),
        nn.Linear(50, 10),
    )


def read_idx(file: Path, header_bytes: int) -> torch.Tensor:
    content = bytearray(gzip.decompress(file.read_bytes()))
    return torch.frombuffer(content, dtype=torch.uint8, offset=header_bytes)


def read_mnist(folder: Path, part: str) -> Examples:
    images = read_idx(folder / f"{part}-images-idx3-ubyte.gz", IMAGES_HEADER_BYTES)
    labels = read_idx(folder / f"{part}-labels-idx1-ubyte.gz", LABELS_HEADER_BYTES)
    return images.reshape(-1, 1, 28, 28) / 255, labels.long()


def write_mnist_sample(folder: Path) -> None:
    for kind, header_bytes, image_bytes in (
        ("images-idx3", IMAGES_HEADER_BYTES, 28 * 28),
        ("labels-idx1", LABELS_HEADER_BYTES, 1),
    ):
        whole = gzip.decompress((folder / f"t10k-{kind}-ubyte.gz").read_bytes())
        count = SAMPLE_IMAGES.to_bytes(4, "big")
        sample = whole[:4] + count + whole[8 : header_bytes + SAMPLE_IMAGES * image_bytes]
        file = HERE.parent / "data" / f"mnist-sample-{kind}-ubyte.gz"
        file.write_bytes(gzip.compress(sample, mtime=0))


def train(name: str, model: nn.Module, examples: Examples, test: Examples, epochs: int) -> None:
    images, labels = examples
    optimizer = torch.optim.AdamW(model.parameters())
    steps = epochs * -(-len(images) // BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.005, total_steps=steps)
    for _ in range(epochs):
        for batch in torch.randperm(len(images)).split(BATCH):
            optimizer.zero_grad()
            nn.functional.cross_entropy(model(images[batch]), labels[batch]).backward()
            optimizer.step()
            schedule.step()
    with torch.no_grad():
        guesses = torch.cat([model(part).argmax(1) for part in test[0].split(500)])
    print(f"{name}: top-1 on the test set is {(guesses == test[1]).float().mean():.2%}")
    torch.onnx.export(
        model,
        (images[:1],),
        HERE / f"{name}.onnx",
        input_names=["image"],
        output_names=["logits"],
        dynamic_axes={"image": {0: "batch"}, "logits": {0: "batch"}},
        opset_version=13,
        dynamo=False,
    )


def main(mnist: Path, cifar10: Path) -> None:
    torch.manual_seed(0)
    train("lenet", lenet(), read_mnist(mnist, "train"), read_mnist(mnist, "t10k"), epochs=3)
    write_mnist_sample(mnist)
    batches = read(sorted(cifar10.glob("data_batch_*.bin")))
    train("cifar10-quick", cifar10_quick(), batches, read([cifar10 / "test_batch.bin"]), epochs=12)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
