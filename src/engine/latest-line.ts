/** A longer line is not shown at all, since a cut could fall inside a secret, which would then not be masked. */
const MAX_LINE_LENGTH = 16_384;

/** Takes a command's output as it comes, and tells of the latest whole line that is not blank. */
export function followLines(tell: (line: string) => void): (chunk: Buffer) => void {
  const decoder = new TextDecoder();
  let unfinished = '';
  return (chunk) => {
    const lines = (unfinished + decoder.decode(chunk, { stream: true })).split(/[\r\n]/);
    unfinished = (lines.pop() ?? '').slice(0, MAX_LINE_LENGTH);
    const latest = lines.findLast((line) => line.length < MAX_LINE_LENGTH && line.trim());
    if (latest) tell(latest);
  };
}
