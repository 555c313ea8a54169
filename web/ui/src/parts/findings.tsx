import { kernelLink, lineLink, type Parameters } from "../address";
import type { Diagnostic, Finding } from "../api/types";
import { counted, placeText } from "../format";
import { SeverityBadge } from "./figures";
import { Prose } from "./states";

interface Props {
  findings: Finding[];
  /** On a kernel's own page, the files that it can show. Links there change nothing but the line. */
  own?: string[];
  link?: Parameters;
  brief?: boolean;
}

export function FindingList({ findings, own, link, brief }: Props) {
  return (
    <ul class="findings">
      {findings.map((finding, index) => {
        const id = finding.kernel ?? finding.kernels[0];
        const place = (file: string, line: number | null) =>
          id && file && (own?.includes(file) ?? true) ? (
            <a
              class="place"
              href={
                own
                  ? lineLink(file, line)
                  : kernelLink(id, { arch: finding.arch ?? finding.archs[0], file, line, ...link })
              }
            >
              {placeText(file, line)}
            </a>
          ) : (
            <span class="place">{placeText(file, line)}</span>
          );
        return (
          <li key={index}>
            <div class="row">
              <SeverityBadge severity={finding.severity}>{finding.rule}</SeverityBadge>
              {place(finding.file, finding.line)}
              <span class="muted">
                {[
                  finding.archs.join(", "),
                  finding.kernels.length > 1 &&
                    `shown for the worst of ${counted(finding.kernels.length, "kernel")}`,
                ]
                  .filter(Boolean)
                  .join(" · ")}
              </span>
            </div>
            <p>
              <Prose text={finding.message} />
            </p>
            {own &&
              finding.related?.map((related, at) => (
                <p key={at} class="related">
                  {place(related.file, related.line)}: {related.message}
                </p>
              ))}
            {!brief && (
              <p class="muted">
                <Prose text={finding.remedy} />
              </p>
            )}
          </li>
        );
      })}
    </ul>
  );
}

export function DiagnosticText({ diagnostic }: { diagnostic: Diagnostic }) {
  const place = placeText(diagnostic.file, diagnostic.line);
  return (
    <pre>
      {`${place && `${place}: `}${diagnostic.severity}: ${diagnostic.message}\n${diagnostic.detail}`.trimEnd()}
    </pre>
  );
}
