package dev.granary.cli.sql;

import dev.granary.cli.terminal.Output;
import dev.granary.client.RawRowTaker;

/** Rewrites rows from JSON to what {@link CsvPrinter} would print, byte by byte. It leaves rare escapes to that. */
final class RawCsvRows implements RawRowTaker {
    private static final int NULL_LENGTH = "null".length();

    private final Output out;
    private byte[] line = new byte[0];

    RawCsvRows(Output out) {
        this.out = out;
    }

    @Override
    public boolean take(byte[] json, int from, int to) {
        // No value is longer in CSV than in JSON.
        if (line.length < to - from) {
            line = new byte[to - from];
        }
        byte[] csv = line;
        int size = 0;
        for (int at = from + 1; at < to - 1; ) {
            byte next = json[at++];
            if (next == '"') {
                int start = size;
                boolean quoted = false;
                while ((next = json[at++]) != '"') {
                    if (next == '\\') {
                        next = unescaped(json[at++]);
                        if (next == 0) {
                            return false;
                        } else if (next == '"') {
                            csv[size++] = next;
                        }
                        quoted |= next == '"' || next == '\n' || next == '\r';
                    } else if (next == ',') {
                        quoted = true;
                    }
                    csv[size++] = next;
                }
                size = quoted ? quote(start, size) : size;
            } else if (next == 'n') {
                at += NULL_LENGTH - 1;
            } else if (next > ' ') {
                csv[size++] = next;
            }
        }
        if (size == 0) {
            return false;
        }
        csv[size++] = '\n';
        out.print(csv, 0, size);
        return true;
    }

    /** Returns the new end. */
    private int quote(int start, int end) {
        System.arraycopy(line, start, line, start + 1, end - start);
        line[start] = '"';
        line[end + 1] = '"';
        return end + 2;
    }

    /** Gives 0 for one of the rare escapes. */
    private static byte unescaped(byte letter) {
        return switch (letter) {
            case '"', '\\' -> letter;
            case 'n' -> '\n';
            case 'r' -> '\r';
            case 't' -> '\t';
            default -> 0;
        };
    }
}
