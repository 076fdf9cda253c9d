import { parentPort, workerData } from "node:worker_threads";
import { rate } from "@compa/risk";
import { factsFor } from "@compa/risk/node";
import type { RatingJob } from "./rating.ts";

const { action, workspace, compaHome }: RatingJob = workerData;
parentPort?.postMessage(rate(action, workspace, factsFor(compaHome)));
