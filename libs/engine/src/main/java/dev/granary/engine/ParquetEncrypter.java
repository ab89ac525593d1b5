package dev.granary.engine;

import static java.util.Objects.requireNonNull;

import dev.granary.model.error.Cancellation;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.util.Objects;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.apache.parquet.format.AesGcmV1;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.EncryptionAlgorithm;
import org.apache.parquet.format.FileCryptoMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Util;

/**
 * Copies a user's Parquet file page by page into an encrypted one, as DuckDB would have written it. DuckDB reads only
 * from disk, and this way the file never lies there in the clear.
 */
final class ParquetEncrypter {
    private static final byte[] MAGIC = "PARE".getBytes(StandardCharsets.US_ASCII);
    private static final int NONCE_BYTES = 12;
    private static final int TAG_BYTES = 16;

    private final SeekableByteChannel source;
    private final OutputStream target;
    private final SecretKeySpec key;
    private final byte[] buffer = new byte[16 << 10];
    private long written;

    /** The key must be new, since the nonces are positions in the file. */
    ParquetEncrypter(SeekableByteChannel source, OutputStream target, byte[] key) {
        this.source = source;
        this.target = target;
        this.key = new SecretKeySpec(key, "AES");
    }

    /** Changes the source's footer into the target's. A malformed source may cause any exception. */
    void run(FileMetaData footer, Cancellation cancellation) throws IOException {
        write(MAGIC);
        for (RowGroup group : requireNonNull(footer.getRow_groups())) {
            for (ColumnChunk chunk : requireNonNull(group.getColumns())) {
                cancellation.throwIfCancelled();
                chunk.setFile_offset(written);
                copy(requireNonNull(chunk.getMeta_data()));
            }
            group.unsetFile_offset();
            group.unsetTotal_compressed_size();
        }
        long start = written;
        ByteArrayOutputStream encoded = new ByteArrayOutputStream();
        Util.writeFileCryptoMetaData(new FileCryptoMetaData(EncryptionAlgorithm.AES_GCM_V1(new AesGcmV1())), encoded);
        write(encoded.toByteArray());
        encoded.reset();
        Util.writeFileMetaData(footer, encoded);
        encrypt(encoded);
        write(ParquetFooter.littleEndian((int) (written - start)));
        write(MAGIC);
    }

    /** Some writers give wrong sizes for chunks, so their values are counted instead. */
    private void copy(ColumnMetaData chunk) throws IOException {

        InputStream pages =
                new BufferedInputStream(Channels.newInputStream(source.position(ParquetFooter.firstPage(chunk))));
        long start = written;
        for (long values = 0; values < chunk.getNum_values(); ) {
            PageHeader page = Util.readPageHeader(pages);
            if (page.getType() == PageType.INDEX_PAGE) {
                pages.skipNBytes(page.getCompressed_page_size());
                continue;
            }
            ByteArrayOutputStream header = new ByteArrayOutputStream();
            Util.writePageHeader(page, header);
            encrypt(header);
            copyBody(page, requireNonNull(chunk.getCodec()), pages);
            values += page.getType() == PageType.DATA_PAGE
                    ? requireNonNull(page.getData_page_header()).getNum_values()
                    : page.getType() == PageType.DATA_PAGE_V2
                            ? requireNonNull(page.getData_page_header_v2()).getNum_values()
                            : 0;
        }
        chunk.setData_page_offset(start).setTotal_compressed_size(written - start);
        chunk.unsetDictionary_page_offset();
        chunk.unsetIndex_page_offset();
        chunk.unsetBloom_filter_offset();
    }

    /** DuckDB decrypts the levels of a compressed version 2 page apart from its values. */
    private void copyBody(PageHeader page, CompressionCodec codec, InputStream body) throws IOException {
        int bytes = page.getCompressed_page_size();
        DataPageHeaderV2 parts = page.getData_page_header_v2();
        if (page.getType() != PageType.DATA_PAGE_V2
                || codec == CompressionCodec.UNCOMPRESSED
                || parts == null
                || !parts.isIs_compressed()) {
            encrypt(body, bytes);
            return;
        }
        int levels = parts.getRepetition_levels_byte_length() + parts.getDefinition_levels_byte_length();
        encrypt(body, levels);
        if (bytes != levels) {
            encrypt(body, bytes - levels);
        }
    }

    private void encrypt(ByteArrayOutputStream clear) throws IOException {
        encrypt(new ByteArrayInputStream(clear.toByteArray()), clear.size());
    }

    private void encrypt(InputStream clear, int length) throws IOException {
        if (length < 0) {
            throw new IOException("A page has a negative size");
        }
        byte[] nonce = ByteBuffer.allocate(NONCE_BYTES).putLong(written).array();
        write(ParquetFooter.littleEndian(NONCE_BYTES + length + TAG_BYTES));
        write(nonce);
        try {
            Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
            cipher.init(Cipher.ENCRYPT_MODE, key, new GCMParameterSpec(TAG_BYTES * Byte.SIZE, nonce));
            for (int left = length; left > 0; left -= buffer.length) {
                int count = Math.min(left, buffer.length);
                if (clear.readNBytes(buffer, 0, count) < count) {
                    throw new EOFException();
                }
                write(Objects.requireNonNullElse(cipher.update(buffer, 0, count), new byte[0]));
            }
            write(cipher.doFinal());
        } catch (GeneralSecurityException impossible) {
            throw new IllegalStateException(impossible);
        }
    }

    /** Any other failure is the source's. */
    private void write(byte[] bytes) {
        try {
            target.write(bytes);
            written += bytes.length;
        } catch (IOException failure) {
            throw ParquetFooter.cannotWrite(failure);
        }
    }
}
