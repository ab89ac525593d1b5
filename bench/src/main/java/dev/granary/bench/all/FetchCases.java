package dev.granary.bench.all;

import static dev.granary.bench.engine.DuckDbProcess.literal;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.granary.bench.all.Case.Time;
import dev.granary.bench.all.Case.Times;
import dev.granary.bench.answer.Ordering;
import dev.granary.bench.engine.DuckDbProcess;
import dev.granary.bench.engine.RestDownload;
import dev.granary.bench.flight.Fetcher;
import dev.granary.client.ServerProcess;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** One row, and half of the facts, through each interface. DuckDB writes the same format, or exports to Arrow. */
final class FetchCases {
    static final String SHORTEST_COMMAND = Case.COMMAND_LINE + "one row";

    private static final String QUERY = "SELECT id, seen, shop, amount, weight, product FROM facts# WHERE ";
    private static final String DIGEST = "SELECT COUNT(*), SUM(hash(id, seen, shop, amount, weight, product)) FROM ";
    private static final String TYPES =
            "{id: 'BIGINT', seen: 'TIMESTAMP', shop: 'INTEGER', amount: 'DECIMAL(12,2)', weight: 'DOUBLE', product: 'VARCHAR'}";

    /** Fetches a query's rows on both engines. */
    private interface Fetch {
        Times run(Rig rig, String sql) throws IOException;
    }

    private FetchCases() {}

    static List<Case> all() {
        return Stream.of(
                        cases("REST JSON, ", (rig, sql) -> rest(rig, sql, "application/json", "json")),
                        cases("REST CSV, ", (rig, sql) -> rest(rig, sql, "text/csv", "csv")),
                        cases("REST Arrow, ", (rig, sql) -> arrow(rig, sql, Fetcher.Way.REST)),
                        cases("Flight SQL, ", (rig, sql) -> arrow(rig, sql, Fetcher.Way.FLIGHT)),
                        cases(
                                Case.COMMAND_LINE,
                                (rig, sql) -> text(
                                        rig,
                                        sql,
                                        "csv",
                                        file -> rig.commandLine(file, "sql", "--format", "csv", "-c", sql))))
                .flatMap(List::stream)
                .toList();
    }

    private static List<Case> cases(String way, Fetch fetch) {
        return List.of(
                new Case(
                        way + "one row",
                        Case.Kind.READ,
                        (rig, random) -> fetch.run(rig, rig.sql(QUERY + "id = " + random.nextLong(rig.rows())))),
                new Case(
                        way + "many rows",
                        Case.Kind.READ,
                        (rig, random) ->
                                fetch.run(rig, rig.sql(QUERY + "id >= " + (rig.rows() / 2 + random.nextInt(100))))));
    }

    private static Times rest(Rig rig, String sql, String mediaType, String format) throws IOException {
        ServerProcess server = rig.engines.server();
        String password = server.password();
        return text(rig, sql, format, file -> {
            try (InputStream body = RestDownload.open(server.url(), password, mediaType, sql);
                    OutputStream out = Files.newOutputStream(file)) {
                byte[] buffer = new byte[1 << 18];
                for (int length; (length = body.readNBytes(buffer, 0, buffer.length)) > 0; ) {
                    out.write(buffer, 0, length);
                }
            }
        });
    }

    private interface Download {
        void to(Path file) throws IOException;
    }

    /** DuckDB reads Granary's file back, to compare it with its own rows. */
    private static Times text(Rig rig, String sql, String format, Download download) throws IOException {
        Path ours = rig.scratch("granary." + format);
        Path theirs = rig.scratch("duckdb." + format);
        DuckDbProcess peer = rig.engines.duckDb();
        Times times = new Times(
                rig.timeGranary(() -> download.to(ours)),
                Rig.time(peer.handle(), () -> peer.run("COPY (" + sql + ") TO " + literal(theirs))));
        Path csv = format.equals("json") ? asCsv(ours) : ours;
        Rig.requireSame(
                peer.run(DIGEST + "(" + sql + ")").answer(),
                peer.run(DIGEST
                                + "read_csv(%s, header = true, auto_detect = false, columns = %s)"
                                        .formatted(literal(csv), TYPES))
                        .answer(),
                Ordering.of(""));
        Files.delete(ours);
        Files.delete(theirs);
        return times;
    }

    /** No generated value needs quotes. */
    private static Path asCsv(Path document) throws IOException {
        Path csv = document.resolveSibling("converted.csv");
        try (JsonParser json = new JsonFactory().createParser(document.toFile());
                Writer out = Files.newBufferedWriter(csv)) {
            out.write("id,seen,shop,amount,weight,product\n");
            while (json.nextToken() != null) {
                if (json.currentToken() == JsonToken.START_ARRAY && "rows".equals(json.currentName())) {
                    while (json.nextToken() == JsonToken.START_ARRAY) {
                        for (String separator = ""; json.nextToken() != JsonToken.END_ARRAY; separator = ",") {
                            out.write(separator);
                            out.write(json.currentToken() == JsonToken.VALUE_NULL ? "" : json.getText());
                        }
                        out.write('\n');
                    }
                }
            }
        }
        return csv;
    }

    /** Every value is compared in a run of its own, once, and the number of rows each time. */
    private static Times arrow(Rig rig, String sql, Fetcher.Way way) throws IOException {
        Fetcher fetcher = rig.fetcher();
        List<Fetcher.Fetched> both = new ArrayList<>();
        Time granary = rig.timeGranary(() -> both.add(fetcher.fetch(way, false, sql)));
        Time duckDb = Rig.time(fetcher.handle(), () -> both.add(fetcher.fetch(Fetcher.Way.DUCKDB, false, sql)));
        if (both.get(0).rows() != both.get(1).rows()
                || (rig.isFirst(way + sql.replaceAll("[0-9]", ""))
                        && fetcher.fetch(way, true, sql).digest()
                                != fetcher.fetch(Fetcher.Way.DUCKDB, true, sql).digest())) {
            throw Rig.wrong("the rows differ for " + sql);
        }
        return new Times(
                new Time(both.get(0).nanos() / 1e6, granary.cpu()),
                new Time(both.get(1).nanos() / 1e6, duckDb.cpu()));
    }
}
