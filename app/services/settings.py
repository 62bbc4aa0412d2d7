"""The server's settings. Each is read from the environment variable SANDIK_<NAME>, unless a command gives it."""

from pydantic import Field, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="SANDIK_", env_ignore_empty=True)

    database: str = Field("sandik.db", description="A SQLite file's path or a postgresql:// URL.")
    admin_token: SecretStr | None = Field(None, description="The first admin's token.")
    public_url: str | None = Field(None, description="The address that links and cards carry.")
    trusted_proxies: str = Field(
        "127.0.0.1,::1", description="The addresses or networks whose X-Forwarded headers are believed."
    )
