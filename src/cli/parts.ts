import { UsageError } from "../core/errors.ts";
import { own } from "../core/json.ts";
import type { Model, ModelSettings } from "../core/model.ts";
import { Budget } from "../engine/budget.ts";
import type { Parts } from "../engine/parts.ts";
import { createHttp } from "../http/client.ts";
import { readOnly } from "../http/read-only.ts";
import { connectModel } from "../models/connect.ts";
import { named } from "../rig/named.ts";
import { fileLock } from "../store/lock.ts";
import { agentOf } from "./agents.ts";
import { showProgress } from "./progress.ts";
import type { Session } from "./session.ts";

/** The engine's parts for real work. Other modes replace some of them. */
export function realParts(session: Session): Parts {
  const { release, profile } = session;
  if (release && !session.installed && session.root.dir === release.root) {
    throw new UsageError(
      `timers use this root without --profile ${profile}. Add --dry-run, or pass another --root`,
    );
  }
  return partsOf(session);
}

function partsOf(session: Session): Parts {
  const { rig, jobs, clock, secrets, signal } = session;
  const root = session.root.claim();
  const http = createHttp(session.env);
  return {
    rig,
    jobs,
    root,
    clock,
    secrets,
    signal,
    lock: fileLock(root, signal),
    budget: new Budget(rig, root),
    model: models(session),
    http,
    async channel(name) {
      const repo = own(rig.repos, name);
      const outside = { http, secrets, clock, root, env: session.env };
      if (repo) return (await import("../agents/publish.ts")).publisher(repo, outside);
      const settings = named("channel", rig.channels, name);
      return (await import("../channels/connect.ts")).connectChannel(settings, outside);
    },
    agent: agentOf(session),
    progress: showProgress(session.output),
  };
}

/** For a run that commits nothing, and so must change nothing outside either. */
export function trialParts(session: Session): Parts {
  const parts = partsOf(session);
  return { ...parts, http: readOnly(parts.http) };
}

/** Connects each of the rig's models when it is first asked, or `instead` in its place. */
export function models(session: Session, instead?: ModelSettings): (name: string) => Model {
  const { rig, secrets, clock, env } = session;
  const http = createHttp(env);
  const connected = new Map<string, Model>();
  return (name) => {
    const settings = instead ?? named("model", rig.models, name);
    const model = connected.get(name) ?? connectModel(settings, { http, secrets, clock });
    connected.set(name, model);
    return model;
  };
}
