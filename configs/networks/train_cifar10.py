"""Trains the CIFAR-10 example and writes it as ONNX, with a sample of the test images.

Usage: python train_cifar10.py FOLDER, where FOLDER holds CIFAR-10's binary batches.
Needs PyTorch, onnx and NumPy.
"""

import sys
from pathlib import Path

import numpy as np
import torch
from torch import nn

EPOCHS = 24
BATCH = 128
RECORD_BYTES = 1 + 3 * 32 * 32
SAMPLE_IMAGES = 500
HERE = Path(__file__).parent


def read(files: list[Path]) -> tuple[torch.Tensor, torch.Tensor]:
    records = np.concatenate([np.fromfile(file, np.uint8) for file in files])
    table = torch.from_numpy(records.reshape(-1, RECORD_BYTES))
    return table[:, 1:].reshape(-1, 3, 32, 32) / 255, table[:, 0].long()


def convolution(channels: int, filters: int, kernel: int = 3) -> list[nn.Module]:
    layer = nn.Conv2d(channels, filters, kernel, padding=kernel // 2, bias=False)
    return [layer, nn.BatchNorm2d(filters), nn.ReLU()]


def network() -> nn.Module:
    return nn.Sequential(
        *convolution(3, 16),
        *convolution(16, 16),
        nn.MaxPool2d(2),
        *convolution(16, 32),
        *convolution(32, 32),
        nn.MaxPool2d(2),
        *convolution(32, 64),
        *convolution(64, 32, kernel=1),
        nn.MaxPool2d(2),
        nn.Flatten(),
        nn.Linear(32 * 4 * 4, 10),
    )


def augment(images: torch.Tensor) -> torch.Tensor:
    """Mirrors half of the images and shifts the batch by up to three pixels."""
    mirrored = torch.where(torch.rand(len(images), 1, 1, 1) < 0.5, images.flip(3), images)
    top, left = torch.randint(7, (2,)).tolist()
    padded = nn.functional.pad(mirrored, (3, 3, 3, 3), mode="reflect")
    return padded[:, :, top : top + 32, left : left + 32]


def train(model: nn.Module, images: torch.Tensor, labels: torch.Tensor) -> None:
    optimizer = torch.optim.SGD(model.parameters(), 0.1, momentum=0.9, weight_decay=5e-4)
    steps = EPOCHS * -(-len(images) // BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.15, total_steps=steps)
    for epoch in range(EPOCHS):
        for batch in torch.randperm(len(images)).split(BATCH):
            loss = nn.functional.cross_entropy(model(augment(images[batch])), labels[batch])
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            schedule.step()
        print(f"epoch {epoch + 1}: loss {loss.item():.3f}", flush=True)


def main(folder: Path) -> None:
    torch.manual_seed(0)
    model = network()
    train(model, *read(sorted(folder.glob("data_batch_*.bin"))))
    model.eval()

    test_batch = folder / "test_batch.bin"
    images, labels = read([test_batch])
    with torch.no_grad():
        guesses = torch.cat([model(part).argmax(1) for part in images.split(500)])
    print(f"top-1 on the test batch: {(guesses == labels).float().mean():.2%}")

    torch.onnx.export(
        model,
        (images[:1],),
        HERE / "cifar10.onnx",
        input_names=["image"],
        output_names=["logits"],
        dynamic_axes={"image": {0: "batch"}, "logits": {0: "batch"}},
        opset_version=13,
        dynamo=False,
    )
    sample = test_batch.read_bytes()[: SAMPLE_IMAGES * RECORD_BYTES]
    (HERE.parent / "data" / "cifar10-sample.bin").write_bytes(sample)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
