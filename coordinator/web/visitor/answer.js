// An answer: the landmark with its evidence, or why there is none. Then the visitor's word on it.

import { formOf, insist, persistently } from "../core/api.js";
import { t } from "../core/language.js";
import { html, useLayoutEffect, useState } from "../core/view.js";
import { percent } from "../core/words.js";
import { putInOutbox, receipts } from "../offline/outbox.js";
import { button } from "../parts/controls.js";
import { credit } from "../parts/credit.js";
import { visitorsFields } from "../parts/fields.js";
import { picture, thumbnail } from "../parts/pictures.js";
import { prepared } from "../phone/prepare.js";
import { mayLocate, useMayLocate } from "../phone/switch.js";
import { described, showLandmark } from "./nearby.js";
import { partButtons } from "./parts.js";
import { eraseSent, forgetSent, noteSent, useSent } from "./sent.js";

/** @typedef {Required<import("./recognise.js").Query>} Query */

/** @param {Api["Answer"]["reason"]} reason */
const advice = (reason) =>
  ({
    "too dark": t("The photo is too dark. Try in better light, or from a side that is lit."),
    blurred: t("The photo is blurred. Hold the phone still, and take another."),
    "nothing nearby": t("No landmark that is known here is near where this was taken."),
    "no match": t("It matches no landmark here. A view of the whole front works best."),
  })[reason ?? "no match"];

/** @param {Query} query */
function positionUsed({ answer, tags }) {
  if (answer.fromPhone) return tags ? t("Your position was used.") : t("No position was used.");
  const { effect = "not used", near } = answer.context_report ?? {};
  if (["not used", "too rough"].includes(effect)) return t("No position was used.");
  if (answer.landmark && near === false) return t("This is not near where the photo was taken.");
  return tags ? t("Your position was used.") : t("The photo's own position was used.");
}

/** @param {Query["answer"]} answer @param {boolean} isCurator */
function named(answer, isCurator) {
  const { landmark, landmark_id, confidence, visible, fields, reference } = answer;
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
      <progress value=${confidence} aria-label=${t("Confidence")} />
      <strong>${t("{percent} sure", { percent: percent(confidence) })}</strong>
    </p>
    ${partButtons(answer.parts)} ${visitorsFields(fields)}
    ${
      others.length > 0 &&
      html`
        <div class="actions">
          <span class="muted">${t("Also in view:")}</span>
          ${others}
        </div>
      `
    }
    ${
      reference &&
      html`
        <figure class="reference">
          ${answer.picture ? picture(answer.picture, `${landmark}`) : thumbnail(reference.id, `${landmark}`)}
          <figcaption>
            <strong dir="auto">${answer.fromPhone ? landmark : t("Matched this photo")}</strong>
            ${credit(reference)}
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
  const [meant, setMeant] = useState(
    /** @type {{ name: string, fields: Record<string, string> } | null} */ (null),
  );
  /**
   * No other reply can be given meanwhile, and the step changes only once it is safe.
   * @param {Attributes} fields
   * @returns {Promise<Api["Receipt"] | undefined>} Nothing, if it waits in the outbox.
   */
  async function tell(fields, stepIfUnheard = step) {
    setStep("sending");
    const sent = answer.fromPhone
      ? putInOutbox(answer, fields)
      : insist("POST", `v1/answers/${id}/feedback`, { body: formOf(fields) });
    sent.catch(() => setStep(stepIfUnheard));
    return (await sent)?.reply;
  }

  /** @param {boolean} right @param {Api["Candidate"]} [instead] */
  async function say(right, instead) {
    const verdict = { right, landmark: instead?.landmark_id };
    await tell(verdict);
    setSaid(verdict);
    setStep("consent");
    if (!instead) return;
    setMeant({ name: instead.landmark, fields: {} });
    setMeant(await persistently(() => described(instead.landmark_id)));
  }

  async function share() {
    setStep("sending");
    // The switch may have gone off since the photo was asked about.
    const sent = mayLocate() ? { photo, ...tags } : { photo: await prepared(file, false) };
    // First, as it may be kept even if no reply comes.
    noteSent(id, meant?.name ?? answer.landmark ?? t("Not recognised"));
    const receipt = await tell({ ...said, ...sent }, "unheard");
    if (receipt) conclude(receipt.photo_kept);
    else setStep("waiting");
  }

  /** @param {boolean} isKept */
  function conclude(isKept) {
    if (!isKept) forgetSent(id);
    setStep(isKept ? "kept" : "unneeded");
  }

  const wasKept = receipts.use()[id];
  useLayoutEffect(() => {
    if (step === "waiting" && wasKept !== undefined) conclude(wasKept);
  }, [step, wasKept]);

  const takeBack = button(t("Take it back"), () => eraseSent(id));
  /** @type {Record<string, [string, Content?]>} */
  const steps = {
    verdict: [
      t("Is this right?"),
      [
        button(t("Yes"), () => say(true)),
        button(t("No"), () => (others.length ? setStep("correction") : say(false))),
      ],
    ],
    correction: [
      t("Did you mean…?"),
      [
        others.map((it) => button(it.landmark, () => say(false, it))),
        button(t("None of these"), () => (answer.landmark ? say(false) : setStep("unsure"))),
      ],
    ],
    unsure: [
      t("Should this be a landmark here?"),
      button(t("Yes, tell the curators"), () => say(false)),
    ],
    sending: [t("Sending…")],
    consent: [
      withPosition
        ? t(
            "Thank you. May the curators keep this photo? They would see it, with where it was taken, and may use it to improve answers.",
          )
        : t(
            "Thank you. May the curators keep this photo? They would see it, without where it was taken, and may use it to improve answers.",
          ),
      [button(t("Send the photo"), share), button(t("No thanks"), () => setStep("declined"))],
    ],
    kept: [t("Thank you. The photo was sent to the curators."), takeBack],
    waiting: [t("Thank you. The photo will be sent when there is a network."), takeBack],
    unheard: [
      t("The photo may or may not have reached the curators."),
      [button(t("Send the photo"), share), takeBack],
    ],
    erased: [t("The photo was erased.")],
    unneeded: [t("Thank you. The photo was not needed, and was not kept.")],
    declined: [t("Thank you. The photo was not kept.")],
  };
  const [question, replies] =
    steps[["kept", "waiting", "unheard"].includes(step) && !isSent ? "erased" : step];
  return html`
    ${
      meant
        ? html`
            <h1 class="name" dir="auto">${meant.name}</h1>
            <p class="muted">${t("As you said.")}</p>
            ${visitorsFields(meant.fields)}
          `
        : answer.landmark
          ? named(answer, !!adopt)
          : html`
              <h1 class="name">${t("Not recognised")}</h1>
              <p>${advice(answer.reason)}</p>
            `
    }
    <small class="muted">
      ${answer.fromPhone && !meant && t("This phone answered, without the server.")}
      ${!meant && positionUsed(query)}
    </small>
    <div class="feedback">
      <p>${question}</p>
      <div class="actions">${replies}</div>
    </div>
    ${adopt && button("Add it to a landmark", () => adopt([{ path: file.name, file }]))}
  `;
}
