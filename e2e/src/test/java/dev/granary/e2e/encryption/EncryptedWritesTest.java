package dev.granary.e2e.encryption;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.granary.client.GranaryClient;
import dev.granary.e2e.SharedServers;
import dev.granary.e2e.sql.Answers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(SharedServers.Resolver.class)
class EncryptedWritesTest {
    private final GranaryClient client;

    EncryptedWritesTest(SharedServers servers) {
        client = servers.withCells(3).client();
        client.execute("CREATE TABLESPACE ew_safe ENCRYPTION ENCRYPT; CREATE TABLE ew (n NUMBER, word VARCHAR2(9))");
    }

    @AfterEach
    void clear() {
        client.execute("DROP TABLE ew; DROP TABLESPACE ew_safe");
    }

    @Test
    void rowsThatWereWrittenInTheClearCannotLandOnceTheTableIsEncrypted() {
        try (GranaryClient writer = client.openSession()) {
            writer.execute("INSERT INTO ew VALUES (1, 'a')");
            client.execute("ALTER TABLE ew MOVE TABLESPACE ew_safe");
            assertThatThrownBy(writer::commit).hasMessageContaining("without encryption");
        }
        assertThat(Answers.lines(client.query("SELECT COUNT(*) FROM ew"))).containsExactly("0");
    }

    @Test
    void aParquetFileLoads() throws IOException {
        Path folder = Files.createDirectories(SharedServers.FILES.resolve("ew"));
        client.execute("""
                ALTER TABLE ew MOVE TABLESPACE ew_safe;
                CREATE DIRECTORY ew_dir AS '%s';
                CREATE TABLE ew_out ORGANIZATION EXTERNAL (TYPE ORACLE_DATAPUMP DEFAULT DIRECTORY ew_dir LOCATION ('out.parquet'))
                AS SELECT LEVEL n, 'w' || MOD(LEVEL, 2) word FROM dual CONNECT BY LEVEL <= 100;
                DROP TABLE ew_out; DROP DIRECTORY ew_dir""".formatted(folder));
        assertThat(client.load("ew", folder.resolve("out.parquet"))).isEqualTo(100);
        assertThat(Answers.lines(client.query("SELECT SUM(n) FROM ew WHERE word = 'w0'")))
                .containsExactly("2550");
    }
}
