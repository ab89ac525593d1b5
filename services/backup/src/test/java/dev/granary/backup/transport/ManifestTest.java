package dev.granary.backup.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.protobuf.ByteString;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.User;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.redo.Change;
import dev.granary.model.transport.Attachment;
import dev.granary.model.transport.Cargo;
import dev.granary.model.transport.Renames;
import dev.granary.protocol.codec.ModelCodec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Manifests whose checksum is right, but whose contents are not. */
class ManifestTest {
    private static final Path GOLDEN =
            Path.of("../../e2e/src/test/resources/dev/granary/e2e/transport/bundle-1", Manifest.FILE);
    private static final JsonMapper JSON = new JsonMapper();
    private static final String TABLE = "/value/contents/tables/1";
    private static final String SEGMENT = TABLE + "/leaves/0/segments/0";

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                SEGMENT + "/id | \"../../catalog/catalog\" | hexadecimal digits",
                SEGMENT + "/rows | -1 | malformed",
                SEGMENT + "/columns/0/columnId | 77 | malformed",
                SEGMENT + "/columns/0/nameInFile | \"filename\" | malformed",
                SEGMENT + "/columns/0/stats/min | {\"text\": \"x\"} | not of the type",
                SEGMENT + "/columns/0/stats/max | {\"decimal\": \"1e999999999\"} | out of range",
                TABLE + "/leaves/0/leafId | 99 | not those of its partitions",
                TABLE + "/definition/name/name | \"a\\\"b\" | not one that SQL can write",
                TABLE + "/definition/columns/1/id | 1 | are the same",
                TABLE + "/definition/compression | null | compression is missing",
                TABLE + "/definition/partitioning/nextLeafId | 1 | malformed",
                TABLE + "/definition/partitioning/interval/step | \"0\" | above zero",
                TABLE + "/definition/partitioning/partitions/1/values/0 | {\"moment\": \"2020-01-01T00:00\"} | higher",
                TABLE + "/definition/declarations/indexes/0/keys/0/columnId | 77 | no column",
                "/format | 99 | newer Granary"
            })
    void isRefusedWithTheReason(String pointer, String value, String reason) throws IOException {
        ByteString forged = signed(changed(golden(), JsonPointer.compile(pointer), JSON.readTree(value)));
        assertThatThrownBy(() -> Manifest.decode(forged))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(reason);
    }

    @Test
    void aLaterVersionIsRefusedAsSuch() throws IOException {
        ByteString later = ByteString.copyFromUtf8(
                Files.readString(GOLDEN).replace("{\"granaryBundle\":1,", "{\"granaryBundle\":2,"));
        assertThatThrownBy(() -> Manifest.decode(later)).hasMessageContaining("is of version 2");
    }

    /** Whatever gets past the checks must be refused as the user's error, or leave a catalog that can be read again. */
    @Test
    void noSingleChangeCanSpoilTheCatalog() throws IOException {
        JsonNode golden = golden();
        List<JsonPointer> places = new ArrayList<>();
        collect(golden.at("/value/contents"), JsonPointer.compile("/value/contents"), places);
        Snapshot empty = Snapshot.EMPTY.with(List.of(new Change.PutUser(new User("ADMIN", ""))));
        int attached = 0;
        int refused = 0;
        for (JsonPointer place : places) {
            for (String value : List.of("null", golden.at(place).isArray() ? "[]" : "-1")) {
                Cargo cargo;
                try {
                    cargo = Manifest.decode(signed(changed(golden, place, JSON.readTree(value))))
                            .contents();
                } catch (IllegalArgumentException invalid) {
                    refused++;
                    continue;
                }
                try {
                    Snapshot after = empty.with(
                            Attachment.plan(empty, cargo, Renames.NONE).changes());
                    assertThat(ModelCodec.decode(ModelCodec.encode(after), Snapshot.class))
                            .as("%s = %s", place, value)
                            .isEqualTo(after);
                    attached++;
                } catch (GranaryException refusal) {
                    assertThat(refusal.code().fault())
                            .as("%s = %s", place, value)
                            .isEqualTo(ErrorCode.Fault.USER);
                }
            }
        }
        assertThat(attached).isPositive();
        assertThat(refused).isGreaterThan(attached);
    }

    /** The first two members of each list stand for the others. */
    private static void collect(JsonNode node, JsonPointer at, List<JsonPointer> places) {
        places.add(at);
        node.forEachEntry((name, member) -> collect(member, at.appendProperty(name), places));
        for (int index = 0; node.isArray() && index < Math.min(2, node.size()); index++) {
            collect(node.get(index), at.appendIndex(index), places);
        }
    }

    private static JsonNode golden() throws IOException {
        return JSON.readTree(GOLDEN.toFile()).get("manifest");
    }

    private static JsonNode changed(JsonNode original, JsonPointer place, JsonNode value) {
        JsonNode copy = original.deepCopy();
        assertThat(copy.at(place).isMissingNode()).as("%s is missing", place).isFalse();
        if (copy.at(place.head()) instanceof ArrayNode list) {
            list.set(place.last().getMatchingIndex(), value);
        } else {
            ((ObjectNode) copy.at(place.head())).set(place.last().getMatchingProperty(), value);
        }
        return copy;
    }

    private static ByteString signed(JsonNode body) {
        return ByteString.copyFromUtf8("{\"granaryBundle\":1,\"sha256\":\"%s\",\"manifest\":\n%s\n}\n"
                .formatted(Manifest.sha256Of(ByteString.copyFromUtf8(body.toString())), body));
    }
}
