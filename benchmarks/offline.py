"""A pack of 100 landmarks and 2,000 photos: its size, and its speed and scores in Chromium.

The photos are synthetic crops of the sets' training photos. WORK keeps the trained store.
"""

import argparse
import base64
import time
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps
from playwright.sync_api import Page, sync_playwright

from benchmarks.timing import print_table
from tests.api.serving import Served
from tests.api.test_packs import opened, pixels
from tests.product import Viewcone
from tests.servers import require
from tests.web.driving import call_module
from viewcone.coordinator.api.middleware import HEADERS
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.features.dinov2 import grid_for
from viewcone.shared.models.networks import pinned_network
from viewcone.shared.packs.describing import float_encoder

LANDMARKS, PHOTOS, QUERIES = 100, 20, 60

# A worker that runs a network by itself.
NETWORK = """import * as ort from "./page/vendor/ort.js";
let session;
onmessage = async ({ data: [model, numThreads, count] }) => {
    if (!session) {
        const { body } = await fetch("page/vendor/ort.wasm.gz");
        const unpacked = new Response(body.pipeThrough(new DecompressionStream("gzip")));
        Object.assign(ort.env.wasm, { wasmBinary: await unpacked.arrayBuffer(), numThreads });
        session = await ort.InferenceSession.create(model);
    }
    const values = Float32Array.from({ length: count * 384 }, () => Math.random() - 0.5);
    const started = performance.now();
    await session.run({ tokens: new ort.Tensor(values, [1, count, 384]) });
    postMessage(performance.now() - started);
}"""
# The answer is timed from a decoded picture, as the page asks for it.
TIMES = """async ([jpeg, tokens]) => {
    const [{ answerOnPhone }, { decoded }] = await Promise.all(
        ["offline/answers", "parts/pictures"].map((it) => import(`./page/${it}.js`)));
    const image = await decoded(new Blob([Uint8Array.fromBase64(jpeg)]));
    const started = performance.now();
    await answerOnPhone(image);
    const times = [performance.now() - started];
    const threads = Math.min(navigator.hardwareConcurrency, 4);
    for (const [model, count] of [["float.onnx", threads], ["bytes.onnx", 1]]) {
        const worker = (window[model] ??= new Worker("network.js", { type: "module" }));
        await new Promise((resolve) => setTimeout(resolve, 200));
        worker.postMessage([model, count, tokens]);
        times.push((await new Promise((resolve) => (worker.onmessage = resolve))).data);
    }
    return times;
}"""
SCORES = """async ([bytes, width]) => {
    const [{ scoresOf }, { saved }] = await Promise.all(
        ["answers", "saved"].map((it) => import(`./page/offline/${it}.js`)));
    const pixels = new ImageData(new Uint8ClampedArray(Uint8Array.fromBase64(bytes).buffer), width);
    return scoresOf(saved().pack, pixels, [NaN, NaN, NaN, NaN]);
}"""


def trained(work: Path, sets: list[Path]) -> Viewcone:
    viewcone, random = Viewcone.embedded(work / "store"), np.random.default_rng(0)
    if (work / "store").exists():
        return viewcone
    landmarks = [it for folder in sets for it in sorted(folder.glob("train/[!_]*"))]
    for landmark in landmarks[:LANDMARKS]:
        (folder := work / "photos" / landmark.name).mkdir(parents=True)
        originals = [Image.fromarray(pixels(it)) for it in sorted(landmark.iterdir())]
        for number in range(PHOTOS):
            photo = originals[number % len(originals)]
            borders = random.uniform(0, 0.2, 4) * (2 * photo.size)
            ImageOps.crop(photo, tuple(map(int, borders))).save(folder / f"{number}.jpg")
    viewcone.run("ingest", work / "photos", timeout=None)
    viewcone.run("train", "--deep", timeout=None)
    return viewcone


def measured(page: Page, pack: Path, queries: list[Path]) -> np.ndarray:
    """(queries, 4) the answer's time, both networks', and the largest difference in a score."""
    scores, rows = opened(pack)[1], []
    for path in queries:
        image = pixels(path)
        tokens = int(np.prod(grid_for(image.shape[1] / image.shape[0]))) + 1
        times = page.evaluate(TIMES, [base64.b64encode(path.read_bytes()).decode(), tokens])
        opaque = base64.b64encode(Image.fromarray(image).convert("RGBA").tobytes()).decode()
        found = page.evaluate(SCORES, [opaque, image.shape[1]])
        rows.append([*times, np.abs(np.subtract(found, list(scores(image).values()))).max()])
    return np.array(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("sets", type=Path, nargs="+", help="folders with train/ and test/")
    arguments = parser.parse_args()
    viewcone, pack = trained(arguments.work, arguments.sets), arguments.work / "pack"
    queries = [it for folder in arguments.sets for it in sorted(folder.glob("test/*/*.jp*g"))]
    with Served(viewcone, arguments.work) as server, sync_playwright() as playwright:
        photos = [it.id for it in read_catalogue(viewcone.store()).photos.values()]
        server.admin.call("POST", "/v1/photos:credit", json={"photos": photos, "showable": True})
        viewcone.run("models", "export", pack)
        started = time.perf_counter()
        viewcone.run("models", "export", pack)
        export_s = time.perf_counter() - started

        page = playwright.chromium.launch(executable_path=require("chromium")).new_page()
        network = pinned_network(viewcone.store())
        for name, body in {
            "network.js": NETWORK,
            "float.onnx": float_encoder(network).SerializeToString(),
            "bytes.onnx": network.encoder.tobytes(),
        }.items():
            reply = {"body": body, "headers": HEADERS, "content_type": "text/javascript"}
            page.context.route(f"**/{name}", lambda route, _, reply=reply: route.fulfill(**reply))
        page.goto(f"{server.address}/#key={server.admin.new_app(offline=True).key}")
        call_module(page, "offline/saved", "save")
        rows = measured(page, pack, queries[:: -(-len(queries) // QUERIES)])
    answer_ms, network_ms, eight_bit_ms, _ = np.median(rows[1:], axis=0)
    figures = {
        "Size, MB": f"{sum(it.stat().st_size for it in pack.iterdir()) / 1e6:.1f}",
        "Export, s": f"{export_s:.1f}",
        "First answer, ms": f"{rows[0, 0]:.0f}",
        "Answer, ms": f"{answer_ms:.0f}",
        "Network alone, ms": f"{network_ms:.0f}",
        "Ratio": f"{answer_ms / network_ms:.2f}",
        "The server's eight-bit network on one thread, ms": f"{eight_bit_ms:.0f}",
        "Largest difference from Python": f"{rows[:, 3].max():.3f}",
        "Photos that differ by over 0.05": f"{(rows[:, 3] > 0.05).sum()} of {len(rows)}",
    }
    print_table(["", ""], figures.items())


if __name__ == "__main__":
    main()
