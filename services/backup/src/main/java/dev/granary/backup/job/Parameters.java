package dev.granary.backup.job;

import com.fasterxml.jackson.databind.JsonNode;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** What a job was asked to do. Numbers and flags may come as JSON's own, or as strings. */
public final class Parameters {
    private final JsonNode given;
    private final String user;
    private final Set<String> asked = new LinkedHashSet<>();

    Parameters(JsonNode given, String user) {
        this.given = given;
        this.user = user;
    }

    /** Who asked. */
    public String user() {
        return user;
    }

    public String text(String name) {
        return optionalText(name).orElseThrow(() -> invalid("Give the parameter " + name));
    }

    public Optional<String> optionalText(String name) {
        asked.add(name);
        return given.hasNonNull(name) ? Optional.of(textOf(name, given.get(name))) : Optional.empty();
    }

    /** An array of strings, or a single one; empty if it is absent. */
    public List<String> texts(String name) {
        asked.add(name);
        return given.path(name).isArray()
                ? given.get(name)
                        .valueStream()
                        .map(value -> textOf(name, value))
                        .toList()
                : optionalText(name).stream().toList();
    }

    /** A whole number that is not negative. */
    public Optional<Long> number(String name) {
        return read(
                name,
                "a whole number",
                text -> text.matches("[0-9]{1,18}") ? Optional.of(Long.valueOf(text)) : Optional.empty());
    }

    /** False if it is absent. */
    public boolean flag(String name) {
        return read(name, "true or false", text -> Optional.of(text).filter(word -> word.matches("true|false")))
                .map(Boolean::valueOf)
                .orElse(false);
    }

    public Optional<Instant> time(String name) {
        return read(name, "a time with its offset, such as 2026-03-01T14:30:00Z", text -> {
            try {
                return Optional.of(OffsetDateTime.parse(text).toInstant());
            } catch (DateTimeParseException malformed) {
                return Optional.empty();
            }
        });
    }

    public Optional<Duration> duration(String name) {
        return read(name, "a length of time such as 7d or 12h", Durations::parse);
    }

    /** A misspelt SCN would otherwise restore the latest commit. */
    void refuseOthers() {
        given.fieldNames().forEachRemaining(name -> {
            if (!asked.contains(name)) {
                throw invalid(
                        "This job has no parameter \"%s\"; it takes %s".formatted(name, String.join(", ", asked)));
            }
        });
    }

    private <T> Optional<T> read(String name, String expected, Function<String, Optional<T>> parse) {
        return optionalText(name)
                .map(text -> parse.apply(text)
                        .orElseThrow(() -> invalid("%s must be %s, not \"%s\"".formatted(name, expected, text))));
    }

    private static String textOf(String name, JsonNode value) {
        if (!value.isValueNode() || value.isNull()) {
            throw invalid(name + " must be a string, a number, true or false");
        }
        return value.asText();
    }

    public static GranaryException invalid(String message) {
        return new GranaryException(ErrorCode.INVALID_REQUEST, message);
    }
}
