package dev.granary.e2e.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import dev.granary.client.GranaryClient;
import dev.granary.e2e.sql.Answers;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;

/** A user's client, with shorthands for what feeds and captures do in their own time. */
record Sql(GranaryClient client) {
    private static final Duration PATIENCE = Duration.ofMinutes(3);
    /** Asking more often would only take the processor from what is awaited. */
    private static final Duration POLL = Duration.ofMillis(150);

    private static final String STATES = """
            SELECT feed_name, state, last_error FROM dba_feeds UNION ALL SELECT capture_name, state, last_error FROM dba_captures""";

    void run(String script) {
        client.execute(script);
    }

    List<String> rows(String query) {
        return Answers.lines(client.query(query));
    }

    long number(String query) {
        return Long.parseLong(rows(query).get(0));
    }

    long scn() {
        return number("SELECT DBMS_FLASHBACK.GET_SYSTEM_CHANGE_NUMBER FROM dual");
    }

    /** Waits until a query gives these rows. */
    void await(String query, String... expected) {
        await(query, List.of(expected)::equals, Arrays.toString(expected));
    }

    /** Returns the rows that met the condition. Read again, a state, a lag or an error may have moved on. */
    private List<String> await(String query, Predicate<List<String>> condition, String wanted) {
        Instant end = Instant.now().plus(PATIENCE);
        List<String> found = rows(query);
        for (; !condition.test(found) && Instant.now().isBefore(end); found = rows(query)) {
            LockSupport.parkNanos(POLL.toNanos());
        }
        assertThat(found)
                .as(() -> query + ", with " + rows(STATES))
                .matches(rows -> condition.test(List.copyOf(rows)), wanted);
        return found;
    }

    /** Waits until a feed has dealt with this many records in all. */
    void awaitRecords(String feed, long count) {
        await(
                "SELECT records_applied + records_rejected FROM dba_feeds WHERE feed_name = UPPER('%s')"
                        .formatted(feed),
                String.valueOf(count));
    }

    /** Returns the error, once it has this text. */
    String awaitError(String pipe, String text) {
        String query = "SELECT last_error FROM (%s) WHERE feed_name = UPPER('%s') AND state = 'FAILING'"
                .formatted(STATES, pipe);
        return await(query, errors -> errors.size() == 1 && errors.get(0).contains(text), text)
                .get(0);
    }

    void awaitPublished(String capture) {
        await(
                "SELECT state, lag FROM dba_captures WHERE capture_name = UPPER('%s') AND published_scn > 0"
                        .formatted(capture),
                "RUNNING | 0");
    }

    /** Waits until a feed has read all that a capture has to publish. */
    void awaitRoundTrip(String capture, String feed) {
        awaitPublished(capture);
        awaitRecords(
                feed,
                number("SELECT records_published FROM dba_captures WHERE capture_name = UPPER('%s')"
                        .formatted(capture)));
    }
}
