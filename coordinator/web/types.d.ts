// `make lint` writes build/api.d.ts from the server's own schema, so the page is checked against it.
type Api = import("../../build/api.d.ts").components["schemas"];

type Page<Item> = { items: Item[]; total: number; next_offset: number | null };
/** What `useGet` has read so far. */
type Fetched<Data> = { data?: Data; error?: import("./core/api.js").Failure };
type Content = import("preact").ComponentChildren;
type Attributes = Record<string, unknown>;
type Work = () => unknown;
type Typed = Event & { currentTarget: HTMLInputElement };

/** A file, with its path in the folder that was dropped. */
type Dropped = { path: string; file: File };
/** A landmark that a person chose. A new one has no id yet. */
type Choice = { id?: string; name: string };
type Position = { latitude: number; longitude: number };
type Tags = Partial<Position & { accuracy: number; heading: number | null; magnetic: boolean }>;

// Safari's own.
interface DeviceOrientationEvent {
  webkitCompassHeading?: number;
  webkitCompassAccuracy?: number;
}
