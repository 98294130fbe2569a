"""Writes the schemas that Pydantic gives for ordinary models. Needs pydantic and email-validator.

python test/values/pydantic-models.py > test/values/pydantic-schemas.json
"""
import json
from datetime import date, datetime, timedelta
from decimal import Decimal
from enum import Enum
from ipaddress import IPv4Network
from pathlib import Path
from typing import Annotated, Literal

from pydantic import UUID4, VERSION, BaseModel, ConfigDict, EmailStr, Field, HttpUrl, SecretStr


class Price(BaseModel):
    amount: Decimal
    tax: Decimal = Field(default=Decimal("0.00"), max_digits=5, decimal_places=2, ge=0)


class Upload(BaseModel):
    id: UUID4
    file: Path
    network: IPv4Network | None = None


class Contact(BaseModel):
    email: EmailStr
    site: HttpUrl | None = None
    password: SecretStr | None = Field(default=None, deprecated=True, examples=["open sesame"])


class Address(BaseModel):
    city: str
    zip: str = Field(pattern=r"^\d{5}$")


class Parcel(BaseModel):
    kind: Literal["parcel"]
    to: Address
    insured: bool = False


class Pickup(BaseModel):
    model_config = ConfigDict(extra="forbid")
    kind: Literal["pickup", "locker"]
    counter: int


class Delivery(BaseModel):
    by: Annotated[Parcel | Pickup, Field(discriminator="kind")]


class Category(BaseModel):
    name: str
    children: list["Category"] = []


class Customer(BaseModel):
    age: int | None = None
    address: Address | None = None


class Route(BaseModel):
    start: tuple[float, float]
    stops: tuple[str, ...] = ()


class Priority(str, Enum):
    low = "low"
    high = "high"


class Ticket(BaseModel):
    priority: Priority | None = Priority.low
    tags: set[str] = set()


class Meeting(BaseModel):
    at: datetime
    day: date | None = None
    length: timedelta | None = None


class Counter(BaseModel):
    count: int = Field(ge=-(2**63), le=2**63 - 1)
    shard: Literal[1, 9223372036854775807] = 1


class Stock(BaseModel):
    levels: dict[Annotated[str, Field(pattern=r"^[A-Z]+$")], Annotated[int, Field(gt=0)]]


class Login(BaseModel):
    model_config = ConfigDict(regex_engine="python-re")
    password: str = Field(pattern=r"^(?=.*\d)(?=.*[a-z])[\w\-\!]{8,}$")


MODELS = [Price, Upload, Contact, Delivery, Category, Customer, Route, Ticket, Meeting, Counter, Stock, Login]
print(json.dumps({"pydantic": VERSION, "schemas": {each.__name__: each.model_json_schema() for each in MODELS}}))
