import { suggest } from "../core/text.ts";
import { type Parsed, readDocument } from "./document.ts";
import { Place, Problems } from "./problems.ts";
import { compileSchema, type Schema } from "./schema.ts";
import { listSources, readSource } from "./source.ts";

/** The first ending is the one that messages propose. */
const ENDINGS = {
  jobs: [".yaml", ".yml"],
  profiles: [".yaml", ".yml"],
  schemas: [".yaml", ".yml", ".json"],
  prompts: [".md", ".txt", ".hbs"],
  personas: [".md", ".txt", ".hbs"],
};

export type Folder = keyof typeof ENDINGS;

/** The rig's named files. Each is read when it is first asked for, and once. */
export class Library {
  private readonly listings = new Map<Folder, Map<string, string[]>>();
  private readonly loaded = new Map<string, { result: unknown; problems: Problems }>();

  constructor(readonly dir: string) {}

  names(folder: Folder): string[] {
    return [...this.listing(folder).keys()];
  }

  /** The file that a name stands for. The name may carry its folder and its ending. */
  find(folder: Folder, name: string): string | undefined {
    return this.candidates(folder, name)[0];
  }

  missing(folder: Folder, written: string): string {
    const name = withoutFolder(folder, written);
    const hint = suggest(stem(folder, name) ?? name, this.names(folder));
    const file = `${folder}/${stem(folder, name) ?? name}${ENDINGS[folder][0]}`;
    return `there is no ${file}. ${hint.startsWith("Did") ? hint : "Create it, or mend the name"}`;
  }

  text(folder: "prompts" | "personas", name: string, from: Place): Parsed<string> | undefined {
    const source = this.load(folder, name, from, (file, problems) => {
      const value = readSource(this.dir, file, problems);
      return value === undefined ? undefined : { file, value };
    });
    return source && { value: source.value, place: Place.inText(from.problems, source.file) };
  }

  schema(name: string, from: Place): Schema | undefined {
    return this.load("schemas", name, from, (file, problems) => {
      const document = readDocument(this.dir, file, problems);
      return document && compileSchema(document.value, document.place);
    });
  }

  /** The one file of that name, or undefined after a complaint. */
  resolve(folder: Folder, name: string, from: Place): string | undefined {
    const [file, twin] = this.candidates(folder, name);
    if (!file) return from.complain(this.missing(folder, name));
    if (twin) return from.complain(`${file} and ${twin} share one name. Rename or remove one`);
    return file;
  }

  /** Whoever asks hears of the file's problems, even if it was read for someone else. */
  private load<Result>(
    folder: Folder,
    name: string,
    from: Place,
    read: (file: string, problems: Problems) => Result | undefined,
  ): Result | undefined {
    const file = this.resolve(folder, name, from);
    if (!file) return undefined;
    let entry = this.loaded.get(file);
    if (!entry) {
      const problems = new Problems();
      this.loaded.set(file, (entry = { result: read(file, problems), problems }));
    }
    from.problems.addAll(entry.problems);
    return entry.result as Result | undefined;
  }

  private candidates(folder: Folder, written: string): string[] {
    const listing = this.listing(folder);
    const name = listing.has(written) ? written : withoutFolder(folder, written);
    const named = listing.get(stem(folder, name) ?? "");
    return listing.get(name) ?? named?.filter((file) => file === `${folder}/${name}`) ?? [];
  }

  private listing(folder: Folder): Map<string, string[]> {
    let listing = this.listings.get(folder);
    if (!listing) {
      this.listings.set(folder, (listing = new Map<string, string[]>()));
      for (const path of listSources(this.dir, folder)) {
        const name = stem(folder, path);
        // Editors leave hidden files behind, and jobs/ may keep helpers in folders of its own.
        if (!name || /(^|\/)\./.test(name) || (folder === "jobs" && name.includes("/"))) continue;
        listing.set(name, [...(listing.get(name) ?? []), `${folder}/${path}`]);
      }
    }
    return listing;
  }
}

function withoutFolder(folder: Folder, name: string): string {
  return name.replace(new RegExp(`^(\\./)?${folder}/`), "");
}

function stem(folder: Folder, path: string): string | undefined {
  const ending = ENDINGS[folder].find((known) => path.toLowerCase().endsWith(known));
  return ending && path.slice(0, -ending.length);
}
