// Answers from the saved pack, in the shapes of the server's. The graph does all the recognising.

import { t } from "../core/language.js";
import { drawn } from "../parts/pictures.js";
import { reread, savedFile } from "./saved.js";

const LONGEST_SIDE = 640;
const EARTH_M = 6_371_000;
const NEARBY_M = 5000;

/** @typedef {Api["Answer"] & { fromPhone?: true, picture?: File }} Answer */

/** @type {{ graph: string, worker: Promise<Worker> } | undefined} */
let running;

/** @param {Api["PackFile"]} file */
const isOfGraph = ({ name }) => !name.endsWith(".jpg");

/** @param {Api["PackIndex"]} pack */
async function start(pack) {
  const names = pack.files.filter(isOfGraph).map(({ name }) => name);
  const contents = await Promise.all(names.sort().map((name) => savedFile(pack, name)));
  const worker = new Worker(new URL("runner.js", import.meta.url), { type: "module" });
  worker.postMessage({ files: names.map((name, at) => ({ name, content: contents[at] })) });
  return worker;
}

function stop() {
  running?.worker.then((worker) => setTimeout(() => worker.terminate(), 10_000));
  running = undefined;
}

/**
 * @param {Api["PackIndex"]} pack @param {ImageData} pixels @param {number[]} context
 * @returns {Promise<number[]>}
 */
export async function scoresOf(pack, pixels, context) {
  const graph = JSON.stringify(pack.files.filter(isOfGraph));
  if (running?.graph !== graph) stop();
  running ??= { graph, worker: start(pack) };
  const [worker, { port1, port2 }] = [await running.worker, new MessageChannel()];
  const { scores, error } = await new Promise((resolve) => {
    port1.onmessage = ({ data }) => resolve(data);
    worker.onerror = ({ message }) => resolve({ error: message });
    worker.postMessage({ pixels, context }, [port2]);
  });
  port1.close();
  if (scores) return scores;
  stop();
  throw new Error(t("This phone could not run what was saved."), { cause: error });
}

/** Nearest first. @param {Api["PackIndex"]} pack @param {Position} from */
export function around(pack, from) {
  const radians = Math.PI / 180;
  return [...pack.landmarks, ...pack.unlearnt]
    .flatMap((landmark) => {
      if (landmark.latitude === null || landmark.longitude === null) return [];
      const turn = ((Number(landmark.longitude) - from.longitude + 540) % 360) - 180;
      const east = turn * Math.cos(from.latitude * radians);
      const north = Number(landmark.latitude) - from.latitude;
      const bearing = (Math.atan2(east, north) / radians + 360) % 360;
      return { ...landmark, distance_m: Math.hypot(east, north) * radians * EARTH_M, bearing };
    })
    .filter(({ distance_m }) => distance_m <= NEARBY_M)
    .sort((one, other) => one.distance_m - other.distance_m);
}

/** @param {Api["PackIndex"]} pack @param {Tags | null | undefined} tags */
function contextOf(pack, tags) {
  const { latitude = NaN, longitude = NaN, accuracy = NaN, heading } = tags ?? {};
  const turn = tags?.magnetic ? around(pack, { latitude, longitude })[0]?.declination : 0;
  return [latitude, longitude, accuracy, (heading ?? NaN) + (turn ?? 0)];
}

/**
 * @param {HTMLImageElement | HTMLCanvasElement} image
 * @param {Tags | null} [tags]
 * @returns {Promise<Answer>}
 */
export async function answerOnPhone(image, tags) {
  const { pack } = (await reread()) ?? {};
  if (!pack) throw new Error(t("The server cannot be reached. Check the connection."));
  const context = drawn(image, LONGEST_SIDE);
  const pixels = context.getImageData(0, 0, context.canvas.width, context.canvas.height);
  const scores = await scoresOf(pack, pixels, contextOf(pack, tags));
  const ranked = pack.landmarks
    .map((it, at) => ({ ...it, landmark: it.name, landmark_id: it.id, score: scores[at] }))
    .sort((one, other) => other.score - one.score);
  const named = ranked[0].score >= pack.threshold ? ranked[0] : null;
  const picture = named && (await savedFile(pack, named.picture_file));
  const candidates = ranked.slice(0, 5).filter(({ score }, at) => score > 0 || at === 0);
  return {
    id: crypto.randomUUID(),
    photo: "",
    model: pack.model,
    landmark: named?.name ?? null,
    landmark_id: named?.id,
    fields: named?.fields ?? {},
    confidence: ranked[0].score,
    candidates: candidates.map((it) => ({ ...it, matches: 0 })),
    suggestions: candidates
      .filter(({ score }) => score >= pack.likely)
      .map((it) => ({ ...it, matches: 0, nearby: false })),
    visible: [],
    parts: [],
    matches: 0,
    context: "",
    reference: picture && named.picture,
    picture: picture ? new File([picture], "picture.jpg") : undefined,
    fromPhone: true,
  };
}
