package dev.granary.e2e.docs;

import java.util.Optional;
import java.util.regex.Pattern;

/**
 * A block of commands in a page.
 *
 * @param remark the comment on the line above it, or empty
 * @param output what the page says that it prints, or empty
 */
record Example(String place, String language, String code, String remark, String output) {
    private static final String NOT_RUN = "Not run: ";

    /** Why it is not run, if it is not. */
    Optional<String> excuse() {
        if (remark.startsWith(NOT_RUN)) {
            return Optional.of(remark.substring(NOT_RUN.length()));
        } else if (has("^kubectl ")) {
            return Optional.of("it needs a cluster, as the Kubernetes tests do");
        } else if (has("^mvn ")) {
            return Optional.of("it runs Maven, which is running this test");
        } else if (has("\\./granary bench ")) {
            return Optional.of("it is a long benchmark");
        }
        return Optional.empty();
    }

    boolean mustFail() {
        return remark.equals("Fails");
    }

    boolean startsServer() {
        return has("\\./granary (server|service) ");
    }

    private boolean has(String command) {
        return Pattern.compile(command, Pattern.MULTILINE).matcher(code).find();
    }

    /** Output without what differs from run to run, or is only layout. */
    static String steadyPartOf(String output) {
        return output.replaceAll("[\\d,.]+ (ms|s|[kM]?B)\\b", "N")
                .replaceAll("(\"(elapsedMs|bytes\\w+)\": ?)\\d+", "$1N")
                .replaceAll("\\s", "");
    }
}
