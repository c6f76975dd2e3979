import Dockerode from "dockerode";
import { Fault, messageOf } from "../core/errors.ts";
import type { Machine } from "./machine.ts";

const TIMEOUT_MS = 10_000;
export const COMMIT_LABEL = "org.opencontainers.image.revision";

export interface DaemonFacts {
  version: string;
  rootless: boolean;
  /** Without them, memory and pid limits are ignored. */
  hasControllers: boolean;
}

/** What the user's own Docker daemon says of itself and its images. */
export class Docker {
  private readonly client: Dockerode;

  constructor(private readonly machine: Machine) {
    this.client = new Dockerode({ socketPath: machine.dockerSocket, timeout: TIMEOUT_MS });
  }

  async facts(): Promise<DaemonFacts> {
    const info = (await this.ask(this.client.info())) as {
      ServerVersion: string;
      SecurityOptions?: string[];
      MemoryLimit: boolean;
    };
    return {
      version: info.ServerVersion,
      rootless: info.SecurityOptions?.includes("name=rootless") ?? false,
      hasControllers: info.MemoryLimit,
    };
  }

  /** Each tag of a repository, with the commit that it was built at. */
  async images(repository: string): Promise<Map<string, string | undefined>> {
    const found = await this.ask(this.client.listImages({ filters: { reference: [repository] } }));
    return new Map(
      found.flatMap(({ RepoTags = [], Labels }) =>
        RepoTags.filter((tag) => tag.startsWith(`${repository}:`)).map(
          (tag) => [tag, Labels?.[COMMIT_LABEL]] as const,
        ),
      ),
    );
  }

  async hasImage(tag: string): Promise<boolean> {
    return (await this.images(tag.slice(0, tag.lastIndexOf(":")))).has(tag);
  }

  /** One that a container still uses stays, until the next time. */
  async removeImage(tag: string): Promise<void> {
    await this.client
      .getImage(tag)
      .remove()
      .catch(() => undefined);
  }

  private ask<Answer>(question: Promise<Answer>): Promise<Answer> {
    return question.catch((error: unknown) => {
      const words = `Docker is down: no answer at ${this.machine.dockerSocket} (${messageOf(error)})`;
      throw new Fault(`${words}. Start it with: systemctl --user start docker`);
    });
  }
}
