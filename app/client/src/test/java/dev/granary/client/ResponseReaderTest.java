package dev.granary.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.error.Position;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ResponseReaderTest {
    private static final String WHOLE = """
            {"results": [{"columns": [{"name": "N", "type": "NUMBER"}, {"name": "D", "type": "BINARY_DOUBLE"}],
              "rows": [[12345678901234567890.123456789012345678, "NaN"], [null, 1e300]], "rowsAffected": 0,
              "stats": {"elapsedMs": 3, "partitionsTotal": 28, "rewrittenWith": []}}], "committed": true}""";

    private final ResultCollector collector = new ResultCollector();

    @Test
    void numbersKeepTheirDigits() throws IOException {
        read(WHOLE);

        Result result = collector.results().get(0);
        assertThat(result.rows().get(0))
                .containsExactly(new BigDecimal("12345678901234567890.123456789012345678"), Double.NaN);
        assertThat(result.rows().get(1)).containsExactly(null, 1e300);
        assertThat(result.stats().partitionsTotal()).isEqualTo(28);
    }

    @Test
    void noCutDocumentLooksWhole() {
        for (int length = 0; length < WHOLE.length(); length++) {
            String cut = WHOLE.substring(0, length);
            assertThatThrownBy(() -> read(cut), "%s", cut).isInstanceOf(IOException.class);
            InputStream body = new ByteArrayInputStream(cut.getBytes(UTF_8));
            assertThatThrownBy(() -> ResponseReader.read(body, takingRaw(new ArrayList<>())), "%s", cut)
                    .isInstanceOf(IOException.class);
        }
    }

    @Test
    void aLateErrorIsThrownAndItsResultNeverEnds() {
        assertThatThrownBy(() -> read("""
                        {"results": [{"columns": [{"name": "N", "type": "NUMBER"}], "rows": [[1]], "incomplete": true}],
                         "committed": false,
                         "error": {"code": "DIVISION_BY_ZERO", "message": "No", "line": 2, "column": 9}}""")).isInstanceOfSatisfying(GranaryException.class, error -> {
            assertThat(error.code()).isEqualTo(ErrorCode.DIVISION_BY_ZERO);
            assertThat(error.position()).isEqualTo(new Position(2, 9));
        });
        assertThat(collector.results()).isEmpty();
    }

    @Test
    void rawRowsComeWholeAndInOrderHoweverTheBytesArrive() throws IOException {
        List<String> texts = List.of("a", "]\\\"],[\\\\", "parsed \\\"", "穀".repeat(20_000), "z");
        String json = texts.stream()
                .map(text -> "[\"" + text + "\"]")
                .collect(Collectors.joining(
                        ", ", "{\"columns\":[{\"name\":\"T\"}],\"rows\":[", "],\"rowsAffected\":7,\"stats\":{}}"));
        byte[] document = ("{\"results\":[" + json + "," + json + "],\"committed\":true}").getBytes(UTF_8);
        List<String> once = List.of(
                "[\"a\"]", "[\"" + texts.get(1) + "\"]", "parsed \"", "[\"" + texts.get(3) + "\"]", "[\"z\"]", "7");
        for (int step : new int[] {1, 2, 7, 5000, Integer.MAX_VALUE}) {
            List<String> seen = new ArrayList<>();
            InputStream body = new ByteArrayInputStream(document) {
                @Override
                public synchronized int read(byte[] target, int offset, int length) {
                    return super.read(target, offset, Math.min(length, step));
                }
            };

            assertThat(ResponseReader.read(body, takingRaw(seen))).containsEntry("committed", "true");
            assertThat(seen)
                    .isEqualTo(Stream.concat(once.stream(), once.stream()).toList());
        }
    }

    /** It refuses the rows that hold the word "parsed". */
    private static ResultListener takingRaw(List<String> seen) {
        return new ResultListener() {
            @Override
            public void start(List<Result.Column> columns) {}

            @Override
            public RawRowTaker rawRows() {
                return (json, from, to) -> {
                    String row = new String(json, from, to - from, UTF_8);
                    return !row.contains("parsed") && seen.add(row);
                };
            }

            @Override
            public void row(List<Object> values) {
                seen.add((String) values.get(0));
            }

            @Override
            public void end(long rowsAffected, Stats stats) {
                seen.add(Long.toString(rowsAffected));
            }
        };
    }

    private void read(String json) throws IOException {
        ResponseReader.read(new ByteArrayInputStream(json.getBytes(UTF_8)), collector);
    }
}
