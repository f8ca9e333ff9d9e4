// The API's reference, drawn from its OpenAPI document.

import { get } from "../api.js";
import { badge, button, heading } from "../parts/controls.js";
import { el, fill } from "../parts/dom.js";

const ROLES = { app: "Any key", admin: "Administrator" };

/** Text in which `backticks` mark code. */
const prose = (text = "") =>
  text.split("`").map((part, index) => (index % 2 ? el("code", part) : part));

function typeName(schema) {
  if (schema.$ref) return schema.$ref.split("/").pop();
  const options = schema.anyOf ?? schema.oneOf;
  if (options) return options.map(typeName).join(" | ");
  if (schema.items) return `[${typeName(schema.items)}]`;
  if (schema.contentMediaType) return "file";
  return schema.enum?.join(" | ") ?? schema.type ?? "any";
}

const namesIn = (schema) =>
  JSON.stringify(schema).match(/(?<=#\/components\/schemas\/)[^"]+/g) ?? [];

function member(name, schema, required, schemas) {
  const note =
    schema.default === undefined || schema.default === null
      ? ""
      : ` Default: ${JSON.stringify(schema.default)}.`;
  const line = [
    el("code", name),
    " ",
    el("span.muted", typeName(schema), required && ", required"),
    el("p.muted", prose(schema.description), note),
  ];
  const inner = namesIn(schema);
  if (!inner.length) return el("li", line);
  const nested = el("div");
  const ontoggle = () =>
    fill(
      nested,
      inner.map((each) => members(schemas[each], schemas)),
    );
  return el("li", el("details", { ontoggle }, el("summary", line), nested));
}

function members(schema, schemas) {
  if (schema.$ref) schema = schemas[typeName(schema)];
  if (schema.anyOf) return members(schema.anyOf[0], schemas);
  if (!schema.properties) return el("p.muted", typeName(schema));
  const { properties, required = [] } = schema;
  const names = new Set([...required, ...Object.keys(properties)]);
  const row = (name) => member(name, properties[name], required.includes(name), schemas);
  return el("ul.members", [...names].map(row));
}

const bodies = (title, { content = {} } = {}, schemas) =>
  Object.entries(content).map(([type, { schema }]) => [
    el("h3", title, " ", el("span.muted", type)),
    schema && members(schema, schemas),
  ]);

function operation(
  { method, path, parameters, requestBody, responses, description, ...rest },
  schemas,
) {
  const parameter = ({ name, schema, required }) => member(name, schema, required, schemas);
  return el(
    "li",
    el(
      "details",
      el(
        "summary",
        el("code.method", method),
        el("code.path", path),
        badge(ROLES[rest["x-role"]] ?? "Open"),
      ),
      el("p", prose(description)),
      parameters && [el("h3", "Parameters"), el("ul.members", parameters.map(parameter))],
      bodies("Request", requestBody, schemas),
      Object.entries(responses).map(([code, reply]) =>
        bodies(code === "default" ? "Error" : `Reply ${code}`, reply, schemas),
      ),
    ),
  );
}

function download(document) {
  const href = URL.createObjectURL(new Blob([JSON.stringify(document, null, 2)]));
  el("a", { href, download: "openapi.json" }).click();
}

export async function reference({ signal }) {
  const api = await get("openapi.json", signal);
  const operations = Object.entries(api.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, details]) => ({ method, path, ...details })),
  );
  const section = (tag) => [
    el("h2", tag),
    el(
      "ul.card.operations",
      operations
        .filter(({ tags }) => tags[0] === tag)
        .map((each) => operation(each, api.components.schemas)),
    ),
  ];
  const example = `curl -H "Authorization: Bearer $KEY" -F photo=@photo.jpg ${new URL("v1/recognize", location)}`;
  return [
    heading(
      "API",
      `Version ${api.info.version}`,
      button("", "Download openapi.json", () => download(api)),
    ),
    el("pre.card", { tabindex: 0 }, example),
    [...new Set(operations.map(({ tags }) => tags[0]))].map(section),
  ];
}
