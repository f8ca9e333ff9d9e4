import { withQuery } from "../core/api.js";
import { useGet } from "../core/data.js";
import { html } from "../core/view.js";
import { counted, labelOf } from "../core/words.js";
import { picture } from "../parts/pictures.js";

const SHOWN = 4;

/**
 * A few photos: to hold another against, or to see what a change concerns.
 * @param {{ id: string, caption?: string | null, source?: string | null }[]} photos
 */
export const evidence = (photos, most = SHOWN) => html`
  <div class="evidence">
    ${photos.slice(0, most).map(
      ({ id, caption, source = `v1/photos/${id}/thumbnail` }) => html`
        <figure key=${id}>
          ${picture(source ?? undefined)}
          <figcaption class="muted clipped" dir="auto" title=${caption}>${caption}</figcaption>
        </figure>
      `,
    )}
    ${
      photos.length > most &&
      html`
        <p class="muted">And ${counted(photos.length - most, "more photo")}</p>
      `
    }
  </div>
`;

/** @param {{ id: string, landmark: string | null }[]} photos */
export const byLandmark = (photos) =>
  evidence(photos.slice(0, SHOWN).map(({ id, landmark }) => ({ id, caption: labelOf(landmark) })));

/** @param {{ landmark?: string | null }} props */
export function Samples({ landmark }) {
  const { data } = useGet(!!landmark && withQuery("v1/photos", { landmark, limit: SHOWN }));
  return byLandmark(data?.items ?? []);
}
