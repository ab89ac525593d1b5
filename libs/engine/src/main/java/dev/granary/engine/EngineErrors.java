package dev.granary.engine;

import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.fragment.RaisedError;
import java.util.List;
import java.util.Objects;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Puts DuckDB's errors in our own words. */
final class EngineErrors {
    private static final Logger LOG = Logger.getLogger(EngineErrors.class.getName());

    /** What the driver and Arrow put before the engine's message. */
    private static final Pattern WRAPPING = Pattern.compile(
            "^(?:\\[errno -?\\d+] |CDataJniException\\{errno=-?\\d+, message="
                    + "|Invalid Input Error: Attempting to execute an unsuccessful or closed pending query result\\sError: )+");

    /** A mark counts only at the start: further on, a message may quote the SQL or a user's value. */
    private static final Pattern RAISED = Pattern.compile("Invalid Input Error: (?:[\\w.$]+: )?(granary\\[[^]]*])");

    private record Rule(Pattern start, ErrorCode code, String message) {
        Rule(String start, ErrorCode code, String message) {
            this(Pattern.compile(start, Pattern.CASE_INSENSITIVE), code, message);
        }
    }

    private static final List<Rule> RULES = List.of(
            new Rule("INTERRUPT Error", ErrorCode.CANCELLED, "The statement was cancelled"),
            new Rule(
                    "(IO|FATAL|TransactionContext) Error: .*(No space left|quota exceeded)"
                            + "|Out of Memory Error: failed to offload",
                    ErrorCode.STORAGE_FAILURE,
                    "The disk is full"),
            new Rule(
                    "Out of Memory Error|TransactionContext Error: Failed to commit: (failed|could not) .*(allocate|pin)",
                    ErrorCode.OUT_OF_MEMORY,
                    "The statement needs more memory than is free; run fewer at once, or raise granary.memory"),
            new Rule(
                    "Invalid Input Error: More than one row returned by a subquery",
                    ErrorCode.SUBQUERY_RETURNS_MANY_ROWS,
                    "A sub-query that stands for one value returned more than one row"),
            new Rule(
                    "(Conversion|Out of Range|Invalid Input) Error: [^'\"\\n]*\\b(date|timestamp|interval)",
                    ErrorCode.DATE_OUT_OF_RANGE,
                    "A date is out of range"),
            new Rule(
                    "Out of Range Error: (cannot take|input is out of range)|Invalid Input Error: A(COS|SIN|TANH) is",
                    ErrorCode.INVALID_ARGUMENT,
                    "An argument is outside the range that its function takes"),
            new Rule(
                    "(Out of Range|Invalid Input) Error: [^'\"\\n]*(overflow|out of range)"
                            + "|Conversion Error: (Could not cast value|Casting value|Failed to cast decimal"
                            + "|Type \\w+ with value .* can't be cast)",
                    ErrorCode.NUMERIC_OVERFLOW,
                    "A number is too large for its type"),
            new Rule(
                    "Conversion Error: Could not convert string",
                    ErrorCode.INVALID_NUMBER,
                    "A text value is not a number that fits its type"),
            new Rule(
                    "(Parser|Binder) Error: (Max expression depth|Maximum recursion depth|memory exhausted)",
                    ErrorCode.LIMIT_EXCEEDED,
                    "The statement is nested too deeply"),
            new Rule(
                    "Not implemented Error|Binder Error: [^'\"\\n]*not (yet |\\(yet\\) )?supported",
                    ErrorCode.NOT_SUPPORTED,
                    "The statement combines features in a way that Granary cannot run yet"),
            new Rule(
                    "Invalid (Input )?Error: .*(magic bytes|Parquet|TProtocolException|decompress|AES tag)",
                    ErrorCode.STORAGE_FAILURE,
                    "A segment's file is damaged; the server's log has the details"),
            new Rule(
                    "IO Error",
                    ErrorCode.STORAGE_FAILURE,
                    "A file could not be read or written; the server's log has the details"));

    private EngineErrors() {}

    static GranaryException translate(Exception failure) {
        String message =
                WRAPPING.matcher(Objects.toString(failure.getMessage(), "")).replaceFirst("");
        Matcher raised = RAISED.matcher(message);
        if (raised.lookingAt()) {
            return RaisedError.find(raised.group(1)).orElseGet(() -> GranaryException.from(failure));
        }
        GranaryException error = RULES.stream()
                .filter(rule -> rule.start().matcher(message).lookingAt())
                .findFirst()
                .map(rule -> new GranaryException(rule.code(), rule.message(), failure))
                .orElseGet(() -> GranaryException.from(failure));
        if (error.code().fault() == ErrorCode.Fault.INTERNAL) {
            LOG.log(Level.WARNING, "The engine failed: {0}", message);
        }
        return error;
    }
}
