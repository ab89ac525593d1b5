package dev.granary.bench.tpch;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.granary.bench.answer.Expectation;
import dev.granary.bench.answer.Match;
import dev.granary.bench.answer.Ordering;
import dev.granary.bench.run.Query;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import io.trino.tpch.TpchTable;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One of the 22 queries, read from the generator's jar. */
public record TpchQuery(int number) implements Query {
    private static final int COUNT = 22;

    /** The decimals of a product of three amounts of money. Only quotients have more. */
    private static final int MOST_EXACT_DECIMALS = 6;

    /** TPC's file for query 17 holds 348406.02, where exact arithmetic gives 348406.054. */
    private static final BigDecimal TPC_ERROR_IN_17 = new BigDecimal("0.04");

    public TpchQuery {
        if (number < 1 || number > COUNT) {
            throw new GranaryException(ErrorCode.INVALID_REQUEST, "TPC-H has queries 1 to 22, and no query " + number);
        }
    }

    public static List<TpchQuery> all() {
        return IntStream.rangeClosed(1, COUNT).mapToObj(TpchQuery::new).toList();
    }

    /** What must run once before the query: the definition of a view that it reads. */
    public List<String> preparation(Dialect dialect) {
        List<String> statements = statements(dialect);
        return statements.subList(0, statements.size() - 1);
    }

    @Override
    public String sql(Dialect dialect) {
        List<String> statements = statements(dialect);
        return statements.get(statements.size() - 1);
    }

    /** In standard SQL, with any view that it reads written into it, for where no view can be created. */
    public String selfContained() {
        return preparation(Dialect.STANDARD).stream()
                        .map(view ->
                                view.replaceFirst("(?is)CREATE.*?VIEW\\s+(.*?)\\s+AS\\s+(.*)", "WITH $1 AS ($2)\n"))
                        .collect(Collectors.joining())
                + sql(Dialect.STANDARD);
    }

    @Override
    public Ordering ordering(List<String> columns) {
        return ordering();
    }

    public Ordering ordering() {
        return Ordering.of(sql(Dialect.STANDARD));
    }

    /** The generator's own answer at scale 0.01, in which sums are exact and quotients are rounded. */
    public Expectation tinyAnswer() {
        return new Expectation(
                rows(resource("result")), ordering(), Match.printed(MOST_EXACT_DECIMALS, BigDecimal.ZERO));
    }

    /** TPC's answer at scale 1, in which numbers are rounded to two decimals. */
    public Expectation tpcAnswer(Path folder) throws IOException {
        Match match = Match.printed(2, number == 17 ? TPC_ERROR_IN_17 : BigDecimal.ZERO);
        return new Expectation(rows(Files.readString(folder.resolve("q" + number + ".out"))), ordering(), match);
    }

    @Override
    public String toString() {
        return "Q" + number;
    }

    private List<String> statements(Dialect dialect) {
        return Arrays.stream(resource("sql").replaceAll("(?m)^--.*", "").split(";", -1))
                .filter(statement -> !statement.isBlank())
                .map(statement -> dialect.respell(statement.strip()))
                .toList();
    }

    /** Both kinds of file have one line of heading, then values with a bar between or after them. */
    private static List<List<@Nullable Object>> rows(String file) {
        List<List<@Nullable Object>> rows = new ArrayList<>();
        file.lines()
                .skip(1)
                .filter(line -> !line.isBlank())
                .forEach(line -> rows.add(new ArrayList<@Nullable Object>(
                        Arrays.asList(line.replaceFirst("\\|$", "").split("\\|", -1)))));
        return rows;
    }

    private String resource(String extension) {
        try (InputStream file = TpchTable.class.getResourceAsStream("queries/q" + number + "." + extension)) {
            return new String(Objects.requireNonNull(file).readAllBytes(), UTF_8);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
