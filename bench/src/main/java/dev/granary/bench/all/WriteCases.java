package dev.granary.bench.all;

import static dev.granary.bench.engine.DuckDbProcess.literal;

import dev.granary.bench.all.Case.Time;
import dev.granary.bench.all.Case.Times;
import dev.granary.bench.answer.Answer;
import dev.granary.bench.answer.Ordering;
import dev.granary.bench.flight.Fetcher;
import dev.granary.client.Folders;
import dev.granary.client.JobsClient;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Loads, changes, partition operations, refreshes and backups. Each is timed up to its commit, and checked afterwards. */
final class WriteCases {
    private static final String TOTALS =
            "SELECT COUNT(*), SUM(id), MAX(sold), SUM(EXTRACT(HOUR FROM seen)), SUM(customer + shop + hot + quantity),"
                    + " SUM(amount), SUM(id * amount), SUM(weight), SUM(LENGTH(product)), MIN(code) FROM ";

    /** Checking such a table starts no work in the background. */
    private static final String UNCACHED = " STORAGE (CELL_FLASH_CACHE NONE) ";

    private static final String SUMMARY =
            "SELECT shop, quantity, SUM(amount) s, COUNT(amount) c, COUNT(*) n FROM changed# GROUP BY shop, quantity";

    private WriteCases() {}

    static List<Case> all() {
        return List.of(
                write("load CSV", (rig, random) -> load(rig, Table.FACTS, "csv", false)),
                write("load Parquet", (rig, random) -> load(rig, Table.FACTS, "parquet", false)),
                write("load wide CSV", (rig, random) -> load(rig, Table.WIDE, "csv", false)),
                write("load long strings", (rig, random) -> load(rig, Table.NOTES, "csv", false)),
                write(Case.COMMAND_LINE + "load CSV", (rig, random) -> load(rig, Table.FACTS, "csv", true)),
                write("Flight SQL, ingest", WriteCases::ingest),
                write("CREATE TABLE AS", WriteCases::createAs),
                change(
                        "INSERT of one row",
                        "INSERT INTO changed# (id, sold, shop, quantity, amount) VALUES (-1 - ?, DATE '2022-05-05', ?, 1, 1.5)"),
                change("UPDATE of 1%", "UPDATE changed# SET amount = amount + 1 WHERE MOD(id + ?, 100) = 0"),
                change("DELETE of 1%", "DELETE FROM changed# WHERE MOD(id + ?, 101) = 0"),
                change("MERGE of 1%", """
                        MERGE INTO changed# t USING (SELECT * FROM facts# WHERE MOD(id + ?, 103) = 0) s ON (t.id = s.id)
                        WHEN MATCHED THEN UPDATE SET amount = t.amount + s.quantity
                        WHEN NOT MATCHED THEN INSERT (id, sold, shop, quantity, amount) VALUES (s.id, s.sold, s.shop, s.quantity, s.amount)"""),
                write("view refresh, complete", (rig, random) -> refresh(rig, random, "C")),
                write("view refresh, fast", (rig, random) -> refresh(rig, random, "F")),
                write("partition EXCHANGE", WriteCases::exchange),
                write("partition SPLIT", WriteCases::split),
                write("backup", WriteCases::backup));
    }

    private static Case write(String name, Case.Round round) {
        return new Case(name, Case.Kind.WRITE, round);
    }

    private static Times load(Rig rig, Table table, String format, boolean byCommand) throws IOException {
        Path file = rig.file(table, format);
        drop(rig);
        rig.granary("CREATE TABLE fresh (" + table.columns + ")" + UNCACHED + table.partitions);
        rig.engines.duckDb().run("CREATE TABLE fresh AS FROM " + literal(rig.file(table, "parquet")) + " LIMIT 0");
        Time granary = rig.timeGranary(
                byCommand
                        ? () -> rig.commandLine(rig.scratch("output"), "load", "fresh", file.toString())
                        : () -> rig.engines.client().load("fresh", file));
        Time duckDb = Rig.time(
                rig.engines.duckDb().handle(),
                () -> rig.engines
                        .duckDb()
                        .run("COPY fresh FROM " + literal(file) + (format.equals("csv") ? " (HEADER)" : "")));
        rig.check(
                switch (table) {
                    case WIDE -> "SELECT COUNT(*), SUM(" + Table.eachWideColumn("c%d", "), SUM(") + ") FROM fresh";
                    case NOTES -> "SELECT COUNT(*), SUM(id * LENGTH(body)), MAX(body) FROM fresh";
                    default -> TOTALS + "fresh";
                });
        return new Times(granary, duckDb);
    }

    /** Both engines take the facts from the same file of Arrow batches, DuckDB within the client's process. */
    private static Times ingest(Rig rig, Random random) throws IOException {
        Fetcher fetcher = rig.fetcher();
        String facts = rig.sql(Table.FACTS.sqlName());
        if (rig.isFirst("batches")) {
            fetcher.fetch(Fetcher.Way.SAVE, false, "FROM " + facts);
        }
        drop(rig);
        rig.granary("CREATE TABLE fresh (" + Table.FACTS.columns + ")" + UNCACHED + Table.FACTS.partitions);
        fetcher.fetch(
                Fetcher.Way.DUCKDB,
                false,
                "CREATE OR REPLACE TABLE fresh AS FROM " + facts + " LIMIT 0; CHECKPOINT; FROM fresh");
        List<Long> rows = new ArrayList<>();
        Times times = new Times(
                rig.timeGranary(() -> rows.add(
                        fetcher.fetch(Fetcher.Way.FLIGHT_INGEST, false, "fresh").rows())),
                Rig.time(
                        fetcher.handle(),
                        () -> rows.add(fetcher.fetch(Fetcher.Way.DUCKDB_INGEST, false, "fresh")
                                .rows())));
        if (!rows.equals(List.of(rig.rows(), rig.rows()))) {
            throw Rig.wrong("the engines took " + rows + " rows");
        }
        Rig.requireSame(rig.duckDb(TOTALS + facts), rig.granary(TOTALS + "fresh"), Ordering.of(""));
        return times;
    }

    private static Times createAs(Rig rig, Random random) throws IOException {
        drop(rig);
        String query = " AS SELECT * FROM facts# WHERE shop <> " + random.nextInt(100);
        Times times = rig.race("CREATE TABLE fresh" + UNCACHED + query, "CREATE TABLE fresh" + query);
        rig.check(TOTALS + "fresh");
        return times;
    }

    private static void drop(Rig rig) {
        rig.granary("DROP TABLE IF EXISTS fresh PURGE");
        rig.duckDb("DROP TABLE IF EXISTS fresh; CHECKPOINT");
    }

    private static Case change(String name, String statement) {
        return write(name, (rig, random) -> {
            String sql = statement.replace("?", String.valueOf(random.nextInt(100)));
            Times times = rig.race(sql, sql);
            rig.check(TOTALS + "changed#");
            rig.settle();
            return times;
        });
    }

    /** After an update of one shop in 200. DuckDB has no such views, so it computes the rows again. */
    private static Times refresh(Rig rig, Random random, String method) throws IOException {
        if (rig.isFirst("view")) {
            rig.granary("CREATE MATERIALIZED VIEW summary# AS " + SUMMARY);
        }
        String update = "UPDATE changed# SET amount = amount + 1 WHERE shop = " + random.nextInt(100);
        rig.granary(update);
        rig.duckDb(update);
        rig.check(TOTALS + "changed#");
        rig.settle();
        Times times = rig.race(
                "EXEC DBMS_MVIEW.REFRESH('summary#', '" + method + "')",
                "CREATE OR REPLACE TABLE summary# AS " + SUMMARY);
        rig.check("SELECT COUNT(*), SUM(s * shop), SUM(c * quantity), SUM(n) FROM summary#");
        return times;
    }

    private static Times exchange(Rig rig, Random random) throws IOException {
        if (rig.isFirst("exchange")) {
            rig.granary("CREATE TABLE spare# FOR EXCHANGE WITH TABLE changed#");
        }
        String partition = "q" + (1 + random.nextInt(8));
        String exchange = "ALTER TABLE changed# EXCHANGE PARTITION %s WITH TABLE spare#".formatted(partition);
        Answer leaving = rig.granary(TOTALS + "changed# PARTITION (%s)".formatted(partition));
        Time time = rig.timeGranary(() -> rig.granary(exchange));
        Rig.requireSame(leaving, rig.granary(TOTALS + "spare#"), Ordering.of(""));
        Rig.requireSame(
                rig.duckDb(TOTALS + "changed#"),
                rig.granary(TOTALS + "(SELECT * FROM changed# UNION ALL SELECT * FROM spare#)"),
                Ordering.of(""));
        rig.granary(exchange);
        rig.settle();
        return new Times(time, Time.NONE);
    }

    /** A partition of its own is filled for each round, since a split of segments that are already apart writes nothing. */
    private static Times split(Rig rig, Random random) throws IOException {
        drop(rig);
        String query = " AS SELECT * FROM facts# WHERE sold < DATE '2021-07-01'";
        rig.granary("CREATE TABLE fresh" + UNCACHED
                + "PARTITION BY RANGE (shop) (PARTITION whole VALUES LESS THAN (MAXVALUE))" + query);
        rig.duckDb("CREATE TABLE fresh" + query);
        int bound = 50 + random.nextInt(100);
        Time time = rig.timeGranary(() ->
                rig.granary("ALTER TABLE fresh SPLIT PARTITION whole AT (%d) INTO (PARTITION below, PARTITION above)"
                        .formatted(bound)));
        Rig.requireSame(
                rig.duckDb(TOTALS + "fresh WHERE shop < " + bound),
                rig.granary(TOTALS + "fresh PARTITION (below)"),
                Ordering.of(""));
        rig.check(TOTALS + "fresh");
        return new Times(time, Time.NONE);
    }

    /** Of the whole warehouse, into an empty repository. */
    private static Times backup(Rig rig, Random random) throws IOException {
        rig.sql(Table.FACTS.sqlName());
        Path repository = rig.scratch("repository");
        Map<String, String> parameters = Map.of("repository", repository.toString());
        JobsClient jobs = new JobsClient(rig.engines.client());
        Time time = rig.timeGranary(() -> jobs.run("backup", parameters));
        jobs.run("verify", parameters);
        Folders.delete(repository);
        return new Times(time, Time.NONE);
    }
}
