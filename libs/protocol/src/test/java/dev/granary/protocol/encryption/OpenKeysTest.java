package dev.granary.protocol.encryption;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.granary.model.catalog.KeyRing;
import dev.granary.model.encryption.SealedText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OpenKeysTest {
    @TempDir
    Path folder;

    @Test
    void anImportedKeyOpensUnderAnyMasterKeyThatItArrivedWithAndIsNeverCurrent() throws IOException {
        KeyRing first = rotate(KeyRing.EMPTY, "11");
        String id = first.current().orElseThrow().id();
        SealedText secret = keys(first, "11").seal(id, "word");
        KeyRing second = rotate(first, "11", "22");

        KeyRing importer = KeyRing.EMPTY.adopting(first).adopting(second).adopting(second);
        assertThat(importer.keys()).hasSize(3);
        assertThat(importer.current()).isEmpty();
        assertThat(keys(importer, "22").unseal(secret)).isEqualTo("word");
        assertThat(keys(importer, "11").unseal(secret)).isEqualTo("word");

        KeyRing rotated = rotate(importer, "22", "33");
        assertThat(rotated.keys()).hasSize(3);
        assertThat(keys(rotated, "33").unseal(secret)).isEqualTo("word");
        assertThat(second.adopting(first)).isEqualTo(second);
    }

    @Test
    void keysInMemoryAreRescuedFromAnOverwrittenFileOnlyByForce() throws IOException {
        KeyRing ring = rotate(KeyRing.EMPTY, "11");
        String id = ring.current().orElseThrow().id();
        OpenKeys running = keys(ring, "11");
        SealedText secret = running.seal(id, "word");
        keys(ring, "22");

        assertThatThrownBy(() -> running.requireInFile(ring, id)).hasMessageContaining("does not hold master key");
        assertThatThrownBy(() -> running.rotated(ring, key -> true, false, 0))
                .hasMessageContaining("does not hold master key");
        assertThat(keys(running.rotated(ring, key -> true, true, 0), "22").unseal(secret))
                .isEqualTo("word");
    }

    private KeyRing rotate(KeyRing ring, String... masters) throws IOException {
        return keys(ring, masters).rotated(ring, key -> true, false, 0);
    }

    private OpenKeys keys(KeyRing ring, String... masters) throws IOException {
        Path file = Files.write(
                folder.resolve("keys"),
                Stream.of(masters).map(pair -> pair.repeat(32)).toList());
        return new OpenKeys(new KeyFile(file), () -> ring);
    }
}
