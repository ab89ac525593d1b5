package dev.granary.cli.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.granary.cli.terminal.Output;
import dev.granary.client.Result.Column;
import dev.granary.client.Stats;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.error.Position;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PrintersTest {
    private static final List<Column> COLUMNS = List.of(new Column("T", "VARCHAR2(40)"), new Column("N", "NUMBER"));
    private static final String RIGHT_TO_LEFT = Character.toString(0x202e);
    private static final String UNRULY = "=\033[2J\u009b" + RIGHT_TO_LEFT + "\"a,\\b\"\r\n";

    private final ByteArrayOutputStream text = new ByteArrayOutputStream();
    private final Output out = new Output(text);

    @Test
    void aTableAlignsByScreenWidthAndShowsWhatWasSaved() {
        Printer table = new TablePrinter(out);
        table.start(COLUMNS);
        table.row(List.of("穀倉", new BigDecimal("1E-7")));
        table.row(Arrays.asList(null, BigDecimal.TEN));
        table.end(0, new Stats(3, 1, 28, 2_000_000, 0, 500, List.of()));

        assertThat(text.toString(UTF_8)).isEqualTo("""
                T             N
                ----  ---------
                穀倉  0.0000001
                             10
                2 rows in 3 ms; 27 of 28 partitions pruned; smart scan saved 2.0 MB of 2.0 MB and returned 500 B

                """);
    }

    @Test
    void decimalPointsLineUp() {
        Printer table = new TablePrinter(out);
        table.start(COLUMNS);
        table.row(List.of("1.5", new BigDecimal("0.25")));
        table.row(List.of("2", BigDecimal.TEN));
        table.finish(true, null);

        assertThat(text.toString(UTF_8)).endsWith("1.5   0.25\n2    10.00\n");
    }

    @Test
    void aLongTableIsPrintedBeforeItEnds() {
        Printer table = new TablePrinter(out);
        table.start(COLUMNS);
        for (int i = 0; i < 2500; i++) {
            table.row(List.of("x", BigDecimal.ONE));
        }

        assertThat(text.toString(UTF_8)).hasLineCount(2002);
    }

    @Test
    void dataCannotDriveATerminal() {
        for (Printer printer : List.of(new TablePrinter(out), new CsvPrinter(out, true, false), new JsonPrinter(out))) {
            print(printer, UNRULY);
        }

        assertThat(text.toString(UTF_8))
                .doesNotContain("\033", "\u009b", RIGHT_TO_LEFT, "\r")
                .contains("\\u001b[2J");
    }

    @Test
    void csvForAProgramIsExact() {
        print(new CsvPrinter(out, false, false), UNRULY);

        assertThat(text.toString(UTF_8)).isEqualTo("T,N\n\"" + UNRULY.replace("\"", "\"\"") + "\",-1\n");
    }

    @Test
    void rawRowsPrintAsTheirValuesDo() throws IOException {
        Random random = new Random(7);
        ObjectMapper mapper = new ObjectMapper();
        List<String> pieces = List.of(
                "a",
                "null",
                " ",
                ",",
                "\"",
                "\\",
                "]",
                "\n",
                "\r",
                "\t",
                "é",
                "穀",
                "🌾",
                "\177",
                "\u009b",
                "\033",
                RIGHT_TO_LEFT);
        for (Function<Output, Printer> format :
                List.<Function<Output, Printer>>of(to -> new CsvPrinter(to, false, false), JsonPrinter::new)) {
            ByteArrayOutputStream raw = new ByteArrayOutputStream();
            text.reset();
            Printer ofValues = format.apply(out);
            Printer ofBytes = format.apply(new Output(raw));
            int taken = 0;
            for (int i = 0; i < 2000; i++) {
                List<Object> row = Stream.<Object>generate(() -> switch (random.nextInt(6)) {
                            case 0 -> null;
                            case 1 -> BigDecimal.valueOf(random.nextInt(), 2);
                            case 2 -> random.nextBoolean();
                            default ->
                                random.ints(1 + random.nextInt(3), 0, pieces.size())
                                        .mapToObj(pieces::get)
                                        .collect(Collectors.joining());
                        })
                        .limit(1 + random.nextInt(3))
                        .toList();
                byte[] json = (" " + mapper.writeValueAsString(row) + ",").getBytes(UTF_8);
                ofValues.row(row);
                if (ofBytes.rawRows().take(json, 1, json.length - 1)) {
                    taken++;
                } else {
                    ofBytes.row(row);
                }
            }

            assertThat(raw.toString(UTF_8)).isEqualTo(text.toString(UTF_8));
            assertThat(taken).isBetween(500, 1950);
        }
    }

    @Test
    void csvForASpreadsheetDefusesTextButNotNumbers() {
        print(new CsvPrinter(out, false, true), " -1+1");

        assertThat(text.toString(UTF_8)).isEqualTo("\"T\",\"N\"\n\"' -1+1\",-1\n");
    }

    @Test
    void jsonThatAnErrorCutsIsValidAndSaysSo() throws IOException {
        Printer json = new JsonPrinter(out);
        json.start(COLUMNS);
        json.row(List.of(UNRULY, Double.NaN));
        json.finish(false, new GranaryException(ErrorCode.DIVISION_BY_ZERO, "No"));

        JsonNode document = new ObjectMapper().readTree(text.toString(UTF_8));
        assertThat(document.at("/results/0/rows/0/0").asText()).isEqualTo(UNRULY);
        assertThat(document.at("/results/0/incomplete").asBoolean()).isTrue();
        assertThat(document.at("/error/oracleCode").asInt()).isEqualTo(1476);
    }

    @Test
    void theCaretStandsUnderTheErrorAfterTabsAndWideCharacters() {
        GranaryException error = new GranaryException(ErrorCode.INVALID_IDENTIFIER, "No X", new Position(2, 8), null);

        assertThat(ErrorReport.of(error, "SELECT\r\n\t'穀🌾', x\r\nFROM dual")).isEqualTo("""
                Error at line 2, column 8: No X (INVALID_IDENTIFIER, ORA-00904)
                   '穀🌾', x
                           ^""");
    }

    private static void print(Printer printer, String value) {
        printer.start(COLUMNS);
        printer.row(List.of(value, BigDecimal.ONE.negate()));
        printer.end(0, new Stats(0, 0, 0, 0, 0, 0, List.of()));
        printer.finish(true, null);
    }
}
