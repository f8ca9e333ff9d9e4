// An answer: the landmark with its evidence, or why there is none. Then the visitor's word on it.

import { formOf, post } from "../core/api.js";
import { html, useState } from "../core/view.js";
import { counted, joined, percent } from "../core/words.js";
import { button } from "../parts/controls.js";
import { visitorsFields } from "../parts/fields.js";
import { thumbnail } from "../parts/pictures.js";
import { prepared } from "../phone/prepare.js";
import { mayLocate, useMayLocate } from "../phone/switch.js";
import { described, showLandmark } from "./nearby.js";
import { eraseSent, forgetSent, noteSent, useSent } from "./sent.js";

/** @typedef {Required<import("./recognise.js").Query>} Query */

const ADVICE = {
  "too dark": "The photo is too dark. Try in better light, or from a side that is lit.",
  blurred: "The photo is blurred. Hold the phone still, and take another.",
  "nothing nearby": "No landmark that is known here is near where this was taken.",
  "no match": "It matches no landmark here. A view of the whole front works best.",
};

/** @param {Query} query */
function positionUsed({ answer, tags }) {
  if ((answer.context_report?.effect ?? "not used") === "not used") return "No position was used.";
  return `${tags ? "Your live position" : "The photo's own position"}: ${answer.context}.`;
}

/** @param {Api["Answer"]} answer @param {boolean} isCurator */
function named(
  { landmark, landmark_id, confidence, visible, fields, reference, matches },
  isCurator,
) {
  const others = visible
    .slice(1)
    .map((it) => button(it.landmark, () => showLandmark(it.landmark_id)));
  return html`
    <h1 class="name" dir="auto">
      ${
        isCurator
          ? html`
              <a href="#/landmarks/${landmark_id}">${landmark}</a>
            `
          : landmark
      }
    </h1>
    <p class="confidence">
      <progress value=${confidence} aria-label="Confidence" />
      <strong>${percent(confidence)} sure</strong>
    </p>
    ${visitorsFields(fields)}
    ${
      others.length > 0 &&
      html`
        <div class="actions">
          <span class="muted">Also in view:</span>
          ${others}
        </div>
      `
    }
    ${
      reference &&
      html`
        <figure class="reference">
          ${thumbnail(reference.id, `Reference photo of ${landmark}`)}
          <figcaption>
            <strong>Matched this photo</strong>
            <span class="muted">${counted(matches, "matching point")}</span>
            <span class="muted">${joined(reference.author, reference.licence)}</span>
          </figcaption>
        </figure>
      `
    }
  `;
}

/** @param {{ query: Query, adopt?: (files: Dropped[]) => void }} props */
export function Answer({ query, adopt }) {
  const { answer, file, photo, tags } = query;
  const id = `${answer.id}`;
  const [withPosition, isSent] = [useMayLocate() && !!tags, useSent().some((it) => it.id === id)];
  const others = answer.landmark ? answer.candidates.slice(1, 4) : answer.suggestions;
  const [step, setStep] = useState(
    answer.landmark ? "verdict" : others.length ? "correction" : "unsure",
  );
  const [said, setSaid] = useState({});
  const [meant, setMeant] = useState(/** @type {Api["Description"] | null} */ (null));
  /** @param {Attributes} fields @returns {Promise<Api["Receipt"]>} */
  const tell = (fields) => post(`v1/answers/${id}/feedback`, formOf(fields));

  /** @param {boolean} right @param {string} [landmark] */
  async function say(right, landmark) {
    if (landmark) setMeant(await described(landmark));
    await tell({ right, landmark });
    setSaid({ right, landmark });
    setStep("consent");
  }

  async function share() {
    // The switch may have gone off since the photo was asked about.
    const sent = mayLocate() ? { photo, ...tags } : { photo: await prepared(file, false) };
    // First, as it may be kept even if no reply comes.
    noteSent(id, meant?.name ?? answer.landmark ?? "Not recognised");
    const { photo_kept } = await tell({ ...said, ...sent });
    if (!photo_kept) forgetSent(id);
    setStep(photo_kept ? "kept" : "unneeded");
  }

  /** @type {Record<string, [string, Content?]>} */
  const steps = {
    verdict: [
      "Is this right?",
      [
        button("Yes", () => say(true)),
        button("No", () => (others.length ? setStep("correction") : say(false))),
      ],
    ],
    correction: [
      "Did you mean…?",
      [
        others.map((it) => button(it.landmark, () => say(false, it.landmark_id))),
        button("None of these", () => (answer.landmark ? say(false) : setStep("unsure"))),
      ],
    ],
    unsure: ["Should this be a landmark here?", button("Yes, tell the curators", () => say(false))],
    consent: [
      `Thank you. May the curators keep this photo? They would see it, ${withPosition ? "with" : "without"} where it was taken, and may use it to improve answers.`,
      [button("Send the photo", share), button("No thanks", () => setStep("declined"))],
    ],
    kept: isSent
      ? [
          "Thank you. The photo was sent to the curators.",
          button("Take it back", () => eraseSent(id)),
        ]
      : ["The photo was erased."],
    unneeded: ["Thank you. The photo was not needed, and was not kept."],
    declined: ["Thank you. The photo was not kept."],
  };
  const [question, replies] = steps[step];
  const advice = ADVICE[answer.reason ?? "no match"];
  return html`
    ${
      meant
        ? html`
            <h1 class="name" dir="auto">${meant.name}</h1>
            <p class="muted">As you said.</p>
            ${visitorsFields(meant.fields)}
          `
        : answer.landmark
          ? named(answer, !!adopt)
          : html`
              <h1 class="name">Not recognised</h1>
              <p>${advice}</p>
            `
    }
    <small class="muted">${positionUsed(query)}</small>
    <div class="feedback">
      <p>${question}</p>
      <div class="actions">${replies}</div>
    </div>
    ${adopt && button("Add it to a landmark", () => adopt([{ path: file.name, file }]))}
  `;
}
