package dev.granary.e2e.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.granary.bench.standby.LocalPair;
import dev.granary.e2e.Grid;
import dev.granary.e2e.Waiting;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.guard.GuardCommand.Failover;
import dev.granary.model.guard.Timing;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/** Kills and freezes real processes while a feed reads a stream, a capture publishes its table, and a second feed reads that. */
final class Faults {
    private static final String CHAIN = """
            CREATE TOPIC source AS '%1$s-source' ON BROKER main; CREATE TOPIC changes AS '%1$s-changes' ON BROKER main;
            CREATE TABLE first_stop (n NUMBER); CREATE TABLE last_stop (n NUMBER);
            CREATE CAPTURE passing FROM first_stop TO TOPIC changes;
            CREATE FEED arriving FROM TOPIC changes FORMAT DEBEZIUM APPEND INTO last_stop;
            CREATE FEED entering FROM TOPIC source APPEND INTO first_stop""";

    /** One record in this many is bad. */
    private static final int BURST = 50;

    private final Broker broker;

    Faults(Broker broker) {
        this.broker = broker;
    }

    /** Sends numbered records until it is closed. */
    private final class Traffic implements AutoCloseable {
        private final AtomicBoolean closed = new AtomicBoolean();
        private final CompletableFuture<Integer> sent;

        Traffic(String name) {
            broker.create(name + "-source", 3);
            broker.create(name + "-changes", 2);
            sent = CompletableFuture.supplyAsync(
                    () -> {
                        int count = 0;
                        for (; !closed.get(); count += BURST) {
                            broker.send(IntStream.range(count, count + BURST)
                                    .mapToObj(n -> Broker.record(
                                            name + "-source", n % 3, n % BURST == 0 ? "bad " + n : "{'n': " + n + "}"))
                                    .toList());
                            LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
                        }
                        return count;
                    },
                    work -> new Thread(work).start());
        }

        void requireEachOnce(Sql sql) {
            close();
            int count = sent.join();
            int bad = count / BURST;
            sql.awaitRecords("entering", count);
            sql.awaitRoundTrip("passing", "arriving");
            for (String table : List.of("first_stop", "last_stop")) {
                assertThat(sql.rows("SELECT COUNT(*), COUNT(DISTINCT n), MAX(n) FROM " + table))
                        .as(table)
                        .containsExactly("%1$d | %1$d | %2$d".formatted(count - bad, count - 1));
            }
            assertThat(sql.rows(
                            "SELECT COUNT(*), COUNT(DISTINCT CAST(record_value AS VARCHAR2(20))) FROM entering_errors"))
                    .containsExactly(bad + " | " + bad);
        }

        @Override
        public void close() {
            closed.set(true);
        }
    }

    void killAndFailOver(LocalPair pair) {
        try (Traffic stream = new Traffic("pair")) {
            Sql east = new Sql(pair.client("east"));
            Sql west = new Sql(pair.client("west"));
            east.run(CHAIN.formatted("pair"));
            for (int round = 0; round < Integer.getInteger("granary.restart.rounds", 1); round++) {
                awaitFlow(east);
                pair.server("east").kill();
                pair.restart("east");
            }
            pair.join();
            assertThatThrownBy(() -> west.run("ALTER FEED entering STOP"))
                    .hasFieldOrPropertyWithValue("code", ErrorCode.READ_ONLY_STANDBY);
            awaitFlow(east);
            // A pause may have left the standby behind, and a failover that loses commits stops the capture.
            pair.awaitInSync();
            pair.server("east").kill();
            pair.await("west", status -> status.seen("east").orElseThrow().silentMillis() > Timing.SILENCE.toMillis());
            pair.guard("west").run(new Failover(true));
            awaitFlow(west);
            stream.requireEachOnce(west);
        }
    }

    void stallACoordinatorAndKillTheCatalog(Path folder) throws IOException {
        Map<String, String> settings = Map.of(
                "granary.kafka.brokers", broker.settings().toString(),
                "granary.catalog.retention", "0s",
                "granary.catalog.lease-time", "3s");
        try (Grid grid = new Grid(folder, 1, 2, settings);
                Traffic stream = new Traffic("grid")) {
            Sql sql = new Sql(grid.client());
            sql.run(CHAIN.formatted("grid"));
            awaitFlow(sql);
            boolean firstRuns = sql.number("""
                    SELECT COUNT(*) FROM user_feeds, v$session WHERE feed_name = 'ENTERING' AND inst_id = serial#""") > 0;
            Sql other = firstRuns ? new Sql(grid.process("coordinator-2").client()) : sql;
            // It wakes in the belief that the feed is still its own.
            grid.whileStalled(firstRuns ? "coordinator" : "coordinator-2", () -> awaitFlow(other));
            awaitFlow(other);

            other.run("ALTER CAPTURE passing STOP");
            long held = other.number("SELECT published_scn FROM user_captures");
            awaitTooOld(other, held - 1);
            stream.close();
            other.run("ALTER CAPTURE passing START");
            stream.requireEachOnce(other);

            // A capture that has nothing to publish holds nothing back, and misses nothing.
            held = other.number("SELECT published_scn FROM user_captures");
            awaitTooOld(other, held);
            other.run("INSERT INTO first_stop VALUES (-1)");
            other.await("SELECT MIN(n) FROM last_stop", "-1");

            diesBetweenKafkasCommitAndItsOwn(grid, other);
            givesUpHistoryAtTheLimit(grid, other);
        }
    }

    private void diesBetweenKafkasCommitAndItsOwn(Grid grid, Sql sql) throws IOException {
        sql.awaitPublished("passing");
        broker.whileFrozen(() -> {
            sql.run("INSERT INTO first_stop VALUES (-2)");
            // Time to read the row and wait for the broker. With too little, this is only another crash.
            Uninterruptibles.sleepUninterruptibly(Duration.ofSeconds(2));
            grid.process("catalog").kill();
        });
        grid.start("catalog");
        Waiting.await(sql.client()::isReady);
        sql.awaitRoundTrip("passing", "arriving");
        assertThat(sql.number("SELECT COUNT(*) FROM last_stop WHERE n = -2")).isOne();
    }

    private static void givesUpHistoryAtTheLimit(Grid grid, Sql sql) {
        long held = sql.number("ALTER CAPTURE passing STOP; SELECT published_scn FROM user_captures");
        sql.run("INSERT INTO first_stop VALUES (-3)");
        grid.process("catalog").kill();
        grid.options("catalog").setting("granary.catalog.hold-limit", "0s");
        grid.start("catalog");
        Waiting.await(sql.client()::isReady);
        awaitTooOld(sql, held);
        sql.run("ALTER CAPTURE passing START");
        sql.awaitError("passing", "no longer kept");
    }

    /** Waits until records that were sent after this call have come all the way. */
    private static void awaitFlow(Sql sql) {
        long seen = sql.number("SELECT NVL(MAX(n), 0) FROM first_stop");
        sql.await("SELECT SIGN(COUNT(*)) FROM last_stop WHERE n > " + (seen + BURST), "1");
    }

    private static void awaitTooOld(Sql sql, long scn) {
        Waiting.await(() -> {
            try {
                sql.run("SELECT COUNT(*) FROM first_stop CHANGES AFTER SCN " + scn);
                return false;
            } catch (GranaryException failure) {
                assertThat(failure.code()).isEqualTo(ErrorCode.SNAPSHOT_TOO_OLD);
                return true;
            }
        });
    }
}
