type Reason = "token" | "verifier" | "proof" | "quota" | "rate" | "absent";

/** Counts only: nothing here names a bridge, a client or a token. */
export class Metrics {
  admissions = 0;
  opens = 0;
  readonly bytes = { up: 0, down: 0 };
  readonly refusals: Record<Reason, number> = { token: 0, verifier: 0, proof: 0, quota: 0, rate: 0, absent: 0 };

  /** In Prometheus's text format. */
  text(now: { bridges: number; links: number; healthy: boolean }): string {
    const labelled = (label: string, counts: Record<string, number>): Record<string, number> =>
      Object.fromEntries(Object.entries(counts).map(([value, count]) => [`{${label}="${value}"}`, count]));
    const { user, system } = process.cpuUsage();
    const families: [name: string, help: string, samples: number | Record<string, number>][] = [
      ["compa_relay_healthy", "1 unless draining or cut off from NATS.", Number(now.healthy)],
      ["compa_relay_bridges", "Bridges connected.", now.bridges],
      ["compa_relay_links", "Devices' links open.", now.links],
      ["compa_relay_admissions_total", "Bridges let in.", this.admissions],
      ["compa_relay_opens_total", "Links asked for.", this.opens],
      ["compa_relay_bytes_total", "Bytes of records from (up) and to (down) devices.", labelled("way", this.bytes)],
      ["compa_relay_refusals_total", "Bridges and links turned away.", labelled("reason", this.refusals)],
      ["process_resident_memory_bytes", "Resident memory.", process.memoryUsage.rss()],
      ["process_cpu_seconds_total", "User and system time.", (user + system) / 1e6],
    ];
    const lines = families.flatMap(([name, help, samples]) => [
      `# HELP ${name} ${help}`,
      `# TYPE ${name} ${name.endsWith("_total") ? "counter" : "gauge"}`,
      ...Object.entries(typeof samples === "number" ? { "": samples } : samples).map(
        ([labels, value]) => `${name}${labels} ${value}`,
      ),
    ]);
    return `${lines.join("\n")}\n`;
  }
}
