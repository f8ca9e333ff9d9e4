// One reference photo in a dialog: its landmark, its credit, and taking it out.

import { getAll, post } from "../api.js";
import { button, checkbox, choice, field } from "../parts/controls.js";
import { ask } from "../parts/dialog.js";
import { el } from "../parts/dom.js";
import { reporting, toast } from "../parts/feedback.js";
import { thumbnail } from "../parts/thumbnail.js";
import { counted, fileName } from "../parts/words.js";

function takeOut(photo, refresh) {
  ask({
    title: "Remove this photo?",
    verb: "Remove",
    danger: true,
    content: [
      el("p", "It leaves the catalogue, and no answer will rest on it."),
      checkbox("Also erase it for good, from the store and every model", { name: "erase" }),
    ],
    async submit({ erase }) {
      const report = await post(`v1/photos:${erase ? "erase" : "remove"}`, { photos: [photo.id] });
      const copies = report.near_copies?.map((copy) => fileName(copy.photo)) ?? [];
      if (copies.length)
        toast(
          `Erased. Still in: ${counted(copies.length, "similar photo")}, ${copies.join(", ")}`,
          "bad",
        );
      else toast(erase ? "Erased the photo." : "Removed the photo.");
      refresh();
    },
  });
}

export const openPhoto = (photo, refresh) =>
  reporting(async () => {
    const known = (await getAll("v1/landmarks")).map(({ id, name }) => [id, name]);
    const filedUnder = photo.landmark_id ?? "_unknown";
    const label = choice("Landmark", "to", [...known, ["_unknown", "No landmark"]]);
    label.querySelector("select").value = filedUnder;
    const dialog = ask({
      title: fileName(photo.photo),
      verb: "Save",
      content: [
        el("div.whole", thumbnail(photo.id, photo.photo)),
        label,
        el(
          "div.pair",
          field("Author", { name: "author", value: photo.author }),
          field("Licence", { name: "licence", value: photo.licence }),
        ),
        checkbox("Apps may show this photo", { name: "showable", checked: photo.showable }),
      ],
      async submit({ to, author, licence, showable }) {
        const photos = [photo.id];
        await post("v1/photos:credit", { photos, author, licence, showable: Boolean(showable) });
        if (to !== filedUnder) await post("v1/photos:move", { photos, to });
        refresh();
      },
    });
    const remove = button(".danger.apart", "Remove", () => {
      dialog.close();
      takeOut(photo, refresh);
    });
    dialog.querySelector(".actions").prepend(remove);
  });
