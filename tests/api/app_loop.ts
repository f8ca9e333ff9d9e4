// An app's loop, through a client whose types are generated from the server's OpenAPI document.

import createClient from "openapi-fetch";
import type { operations, paths } from "./api.js";

type Query = operations["recognize"]["requestBody"]["content"]["multipart/form-data"];

function need<Data>({ data, error }: { data?: Data; error?: unknown }): Data {
  if (data === undefined) throw new Error(JSON.stringify(error));
  return data;
}

/** The generator types a file as a text, so the photo joins the form here. */
const formWith = (photo: Blob) => (fields: object) => {
  const form = new FormData();
  for (const [name, value] of Object.entries(fields)) form.set(name, value);
  form.set("photo", photo, "photo.jpg");
  return form;
};

export async function loop(baseUrl: string, key: string, photo: Blob) {
  const api = createClient<paths>({ baseUrl, headers: { Authorization: `Bearer ${key}` } });
  const params = { query: { language: "fr" } };
  const listed = await api.GET("/v1/landmarks", { params });
  const headers = { "If-None-Match": `${listed.response.headers.get("ETag")}` };
  const again = await api.GET("/v1/landmarks", { params, headers });
  const nearby = need(
    await api.POST("/v1/landmarks:nearby", { body: { latitude: 47, longitude: -14 } }),
  );

  const body: Query = { photo: "", language: "fr", heading: -1, wait: 0 };
  const accepted = await api.POST("/v1/recognize", { body, bodySerializer: formWith(photo) });
  const location = new URL(`${accepted.response.headers.get("Location")}`, accepted.response.url);
  const job_id = `${need(accepted).id}`;
  const poll = async () =>
    need(await api.GET("/v1/jobs/{job_id}", { params: { path: { job_id } } }));
  let job = await poll();
  while (!job.ended_at) job = await new Promise((resolve) => setTimeout(resolve, 200)).then(poll);
  const answer = job.result?.kind === "recognize" && job.result.answers[0];
  if (!answer || "error" in answer) throw new Error(JSON.stringify(job));

  const path = { answer_id: `${answer.id}` };
  const receipt = await api.POST("/v1/answers/{answer_id}/feedback", {
    params: { path },
    body: { right: true },
    bodySerializer: formWith(photo),
  });
  return {
    names: need(listed).items.map(({ name }) => name),
    coding: listed.response.headers.get("Content-Encoding"),
    again: again.response.status,
    nearby: nearby.items.length,
    polledAt: location.pathname.replace(job.id, "ID"),
    landmark: answer.landmark,
    kept: need(receipt).photo_kept,
    erased: need(await api.DELETE("/v1/answers/{answer_id}", { params: { path } })).erased,
  };
}
