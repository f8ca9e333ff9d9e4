// Take or pick a photo, and see what it shows.

import { follow, formOf, post } from "../api.js";
import { chooser } from "../parts/controls.js";
import { el, fill, svg } from "../parts/dom.js";
import { acceptDrops } from "../parts/dropping.js";
import { empty, failure, loading } from "../parts/feedback.js";
import { icon } from "../parts/icons.js";
import { pictureOf } from "../parts/thumbnail.js";
import { reduced } from "../phone/reduce.js";
import { sensorSwitch } from "../phone/switch.js";
import { answerCard, outlineOver } from "./answer.js";

// Some browsers offer the gallery where they were asked for the camera.
const JUST_TAKEN_MS = 120_000;

async function answerTo(photo, tags, signal) {
  const reply = await post("v1/recognize", formOf({ photo, ...tags }), signal);
  if (!reply.state) return reply;
  const job = await follow(reply, signal);
  const answer = job.result?.answers[0] ?? { error: job.error ?? `the query was ${job.state}` };
  if (answer.error) throw new Error(answer.error);
  return answer;
}

const invitation = () =>
  el(
    "div.invitation",
    svg(
      "svg",
      { viewBox: "0 0 240 170", "aria-hidden": "true" },
      svg("path.cone", { d: "M120 156 38 42a140 140 0 0 1 164 0z" }),
      svg("path.building", {
        d: "M92 58l28-16 28 16zM99 65v22M113 65v22M127 65v22M141 65v22M91 94h58",
      }),
      svg("circle", { cx: 120, cy: 156, r: 7 }),
    ),
    el("h1", "What is that building?"),
    el("p.muted.on-phones", "Take a photo of it, or pick one that you have."),
    el("p.muted.on-desktops", "Pick a photo of it, or drop one anywhere on this page."),
  );

function untrained(me) {
  const link = me.role === "admin" && el("a.button", { href: "#/landmarks" }, "Go to landmarks");
  return empty(
    "landmark",
    "Nothing to recognise yet",
    "No model has been trained and published.",
    link,
  );
}

export function recognise({ me, signal }) {
  const { sensors, control } = sensorSwitch(signal);
  const stage = el("div.stage", invitation());
  const outcome = el("div.card.outcome", { "aria-live": "polite" });
  let asking = new AbortController();
  signal.addEventListener("abort", () => asking.abort());

  async function look(file, liveTags = {}) {
    asking.abort();
    const query = (asking = new AbortController()).signal;
    fill(outcome, loading("Looking…"));
    try {
      const [photo, tags] = await Promise.all([reduced(file), liveTags]);
      const picture = await pictureOf(photo, "Your photo").catch(() => null);
      query.throwIfAborted();
      const frame = el("div.query", picture ?? el("p.muted", file.name));
      fill(stage, frame);
      const answer = await answerTo(photo, tags, query);
      if (picture && answer.outline) frame.append(outlineOver(picture, answer.outline));
      fill(outcome, answerCard(answer, me, { file, tags, signal: query }));
    } catch (error) {
      if (query.aborted) return;
      fill(
        outcome,
        error.status === 409 ? untrained(me) : failure(error, () => look(file, liveTags)),
      );
    }
  }

  const taken = ([file]) =>
    look(file, Date.now() - file.lastModified < JUST_TAKEN_MS ? sensors.tags() : {});
  const picked = ([file]) => look(file);
  const camera = { accept: "image/*", capture: "environment" };
  const buttons = [
    chooser(".primary.large.on-phones", [icon("camera"), "Take a photo"], camera, taken),
    chooser(".large.pick", [icon("photo"), "Pick a photo"], { accept: "image/*" }, picked),
  ];
  acceptDrops(signal, ([{ file }]) => look(file));
  return el(
    "div.recognise",
    stage,
    outcome,
    el("div.actions.shutter", buttons),
    el("div.on-phones", control),
  );
}
