// A worker that runs a pack's graph, so that the page stays responsive.

import { env, InferenceSession, Tensor } from "../vendor/ort.js";

const MOST_THREADS = 4; // a phone's other cores are slow

/** @type {Promise<InferenceSession>} */
let session;

/** @param {{ name: string, content: Blob }[]} files The graph comes first. */
async function open([graph, ...weights]) {
  const { body } = await fetch("../vendor/ort.wasm.gz");
  const unpacked = body?.pipeThrough(new DecompressionStream("gzip"));
  env.wasm.wasmBinary = await new Response(unpacked).arrayBuffer();
  env.wasm.numThreads = crossOriginIsolated
    ? Math.min(navigator.hardwareConcurrency, MOST_THREADS)
    : 1;
  const externalData = weights.map(({ name, content }) => ({ path: name, data: content }));
  // Threads that spin while they wait would drain the battery.
  const extra = { session: { "intra_op.allow_spinning": "0" } };
  return InferenceSession.create(await graph.content.arrayBuffer(), { externalData, extra });
}

/** @param {ImageData} pixels @param {number[]} context */
async function scores({ data, width, height }, context) {
  const colours = new Uint8Array(3 * width * height);
  for (let at = 0; at < colours.length; at++) colours[at] = data[at + Math.floor(at / 3)];
  const outputs = await (
    await session
  ).run({
    image: new Tensor("uint8", colours, [height, width, 3]),
    context: new Tensor("float32", context, [4]),
  });
  return [.../** @type {Float32Array} */ (outputs.scores.data)];
}

self.onmessage = ({ data: { files, pixels, context }, ports: [port] }) => {
  if (files) session = open(files);
  else
    scores(pixels, context).then(
      (found) => port.postMessage({ scores: found }),
      (error) => port.postMessage({ error: `${error}` }),
    );
};
