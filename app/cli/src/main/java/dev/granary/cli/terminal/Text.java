package dev.granary.cli.terminal;

import dev.granary.client.Stats;
import java.time.Duration;
import java.util.Locale;
import org.jline.utils.WCWidth;

/** Text and figures as people read them. */
public final class Text {
    private static final String[] BYTE_UNITS = {"kB", "MB", "GB", "TB", "PB"};

    private Text() {}

    /** Spells out, as JSON would, every character that could move the cursor, drive a terminal or reorder a line. */
    public static String printable(String text) {
        StringBuilder safe = null;
        for (int i = 0; i < text.length(); i++) {
            char character = text.charAt(i);
            if (isControl(character)) {
                safe = safe == null ? new StringBuilder(text.substring(0, i)) : safe;
                safe.append(escape(character));
            } else if (safe != null) {
                safe.append(character);
            }
        }
        return safe == null ? text : safe.toString();
    }

    /** Whether some JSON, in UTF-8, is sure to hold no escape and nothing that {@link #printable} would spell out. */
    public static boolean isPlainJson(byte[] json, int from, int to) {
        for (int at = from; at < to; at++) {
            int next = json[at] & 0xff;
            // The controls beyond ASCII start with one of the last two.
            if (next < ' ' || next == '\\' || next == 0x7f || next == 0xc2 || next == 0xe2) {
                return false;
            }
        }
        return true;
    }

    /** How many columns of a terminal printable text fills. */
    public static int width(String text) {
        int width = 0;
        for (int i = 0; i < text.length(); ) {
            int character = text.codePointAt(i);
            width += character < 0x7f ? 1 : Math.max(0, WCWidth.wcwidth(character));
            i += Character.charCount(character);
        }
        return width;
    }

    public static String count(long count, String noun) {
        return String.format(Locale.ROOT, "%,d %s%s", count, noun, count == 1 ? "" : "s");
    }

    public static String bytes(long bytes) {
        if (bytes < 1000) {
            return bytes + " B";
        }
        int unit = 0;
        double size = bytes / 1000.0;
        for (; size >= 999.95 && unit < BYTE_UNITS.length - 1; size /= 1000) {
            unit++;
        }
        return String.format(Locale.ROOT, "%.1f %s", size, BYTE_UNITS[unit]);
    }

    public static String time(Duration time) {
        long millis = time.toMillis();
        return millis < 1000 ? millis + " ms" : String.format(Locale.ROOT, "%.1f s", millis / 1000.0);
    }

    /** What pruning and smart scan saved; empty for a statement that read no table. */
    public static String offload(Stats stats) {
        if (stats.partitionsTotal() == 0) {
            return "";
        }
        String pruned = "%d of %s pruned"
                .formatted(
                        stats.partitionsTotal() - stats.partitionsScanned(),
                        count(stats.partitionsTotal(), "partition"));
        if (stats.bytesEligible() == 0) {
            return pruned;
        }
        String saved = "%s; smart scan saved %s of %s and returned %s"
                .formatted(
                        pruned, bytes(stats.bytesSaved()), bytes(stats.bytesEligible()), bytes(stats.bytesReturned()));
        return stats.bytesSkipped() == 0 ? saved : saved + "; storage indexes skipped " + bytes(stats.bytesSkipped());
    }

    private static boolean isControl(char character) {
        return Character.isISOControl(character)
                || (character >= 0x2028 && character <= 0x202e)
                || (character >= 0x2066 && character <= 0x2069);
    }

    private static String escape(char character) {
        return switch (character) {
            case '\n' -> "\\n";
            case '\r' -> "\\r";
            case '\t' -> "\\t";
            default -> String.format(Locale.ROOT, "\\u%04x", (int) character);
        };
    }
}
